"""The `mamdani` family: Pittsburgh rule bases, in which the strongest rule wins."""
