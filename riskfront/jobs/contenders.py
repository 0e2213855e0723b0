"""Which families a comparison runs, and the spec of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from riskfront.errors import RiskfrontError
from riskfront.jobs.settings import check_pairing
from riskfront.jobs.spec import RunSpec
from riskfront.models.families import BUILT_IN, family_named

EXPERT_RULES = "rules"
TAKE_EXPERT_RULES = ("fis", "mamdani", "rules")


@dataclass(frozen=True)
class Contender:
    """One that is not `required` is left out, with a note, if it can't do what the spec asks."""

    spec: RunSpec
    required: bool


def contenders_of(spec: RunSpec, families: Sequence[str]) -> tuple[list[Contender], list[str]]:
    """Read names such as "rules" or "anfis:ga"; none means every family. Give any notes too."""
    if spec.family != RunSpec.model_fields["family"].default or spec.optimizer:
        raise RiskfrontError("compare takes no single family or optimizer: use --families A,B:OPT")
    pairs: dict[tuple[str, str], None] = {}
    for text in families or BUILT_IN:
        family, _, optimizer = (part.strip() for part in text.partition(":"))
        pairs[family, optimizer or family_named(family).optimizers[0]] = None
    options = _options_by_family(spec.options, [family for family, _ in pairs])
    contenders, unable = [], []
    for family, optimizer in pairs:
        changes = {"family": family, "optimizer": optimizer, "options": options[family]}
        contender = Contender(spec.model_copy(update=changes), bool(families or options[family]))
        try:
            check_pairing(contender.spec)
            contenders.append(contender)
        except RiskfrontError:
            if contender.required:
                raise
            unable.append(family)
    if not contenders:
        raise RiskfrontError("no family takes both ordered grades and --increasing or --decreasing")
    asked = "--grades" if spec.grades else "--increasing or --decreasing"
    return contenders, [f"Left out {', '.join(unable)}: they take no {asked}."] if unable else []


def _options_by_family(options: dict[str, Any], families: list[str]) -> dict[str, dict[str, Any]]:
    """An option names its family first, as in net.hidden=12, or in a TOML table of that name."""
    own: dict[str, dict[str, Any]] = {family: {} for family in families}
    for key, value in options.items():
        family, found, name = key.partition(".")
        if found and family in own:
            own[family][name] = value
        elif key in own and isinstance(value, dict):
            own[key] |= value
        elif key == EXPERT_RULES and (takers := own.keys() & TAKE_EXPERT_RULES):
            for family in takers:
                own[family][key] = value
        elif key == EXPERT_RULES:
            raise RiskfrontError(
                f"--rules needs one of {', '.join(TAKE_EXPERT_RULES)} in --families"
            )
        else:
            raise RiskfrontError(
                f"the option {key!r} must start with a family that is compared, "
                f"as in {families[0]}.{name or key}"
            )
    return own
