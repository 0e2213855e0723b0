"""A model laid out for people: the validation report, and the views that the web page shares."""
