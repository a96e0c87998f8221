"""What this relay adds to Protocol V2. `harness/dialect/` describes it to the suite.

    admission   a password and identities in `hello`
    members     the members of the relay's own packet types
    routing     who may send those types, and who gets them
    faults      deliberate bugs in those types
"""
