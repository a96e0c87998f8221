# The example relay's dialect:
#   example_relay.py --port N --password "$RELAY_PASSWORD" --identities --radius 5000 --own-types
hello = {"password":"${RELAY_PASSWORD}","identity":"player-$client"}
interest-radius = 5000
packets = packets.json
max-players = 16
