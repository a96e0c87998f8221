"""The extensions of Protocol V2. Each is a layer over `relay.Relay`, and they stack in any combination.

    cell_authority        an owner and an epoch for each area
    movement_correction   limits on movement, and positionCorrection
    player_state          equipment, appearance, names and actions
    checked_combat        hits that must match an action
    game_client           what the game's own client needs

`switches` lists their choices, and `selection` turns the command line's names into layers and switches.
`faults` holds deliberate bugs.
"""
