import json

import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]
STORED = {"run": "march", "model": "retail", "name": "retail"}
VALUES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12)


def test_schemathesis_finds_no_server_error(client, serve):
    schema = schemathesis.openapi.from_url(f"{serve()}/openapi.json")
    operations = [found.ok() for found in schema.get_all_operations()]
    assert len(operations) > 15
    for operation in operations:
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode])

        @settings(max_examples=25)
        @given(cases, st.booleans())
        def holds(case, is_stored):
            if is_stored:  # a made-up name would get no further than a 404
                case.path_parameters = {key: STORED[key] for key in case.path_parameters or ()}
            case.call_and_validate(checks=CHECKS)

        holds()


def test_any_values_in_a_models_columns_get_a_score_or_a_refusal(api, client):
    columns = client.model("retail").inputs.positions
    numbers = st.none() | st.floats() | st.integers(-(10**400), 10**400)

    @given(st.one_of([st.fixed_dictionaries(dict.fromkeys(columns, x)) for x in (numbers, VALUES)]))
    def holds(loan):
        answer = api.post("/api/score/retail", content=json.dumps(loan))
        assert answer.status_code == 422 or 0 <= answer.json()["pd"] <= 1

    holds()
