"""Mutation testing: how many small changes to the reference does the suite notice?"""

from proof.mutation.command import main

__all__ = ["main"]
