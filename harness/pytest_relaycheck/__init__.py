"""A pytest plugin that makes a test item of each relaycheck scenario, script and capture."""


class BrokenShould(UserWarning):
    """The relay broke a SHOULD, in a run that is not strict."""
