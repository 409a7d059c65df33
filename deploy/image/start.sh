#!/bin/sh
# The images' entry point: gpuwired with the flags that a container needs. Later flags win.
#
# With GPUWIRE_MAKE_SECRETS set to the server's host names, it has TLS and one tenant, an admin, which
# it makes at its first start. What clients need of them is in $client, for every user to read.
set -eu
state=/var/lib/gpuwire
secrets=$state/secrets
client=/etc/gpuwire/client

make_secrets() (
  rm -rf $secrets $client/token $client/ca.crt
  if [ ! -w $client ]; then
    echo "GPUWIRE_MAKE_SECRETS needs a volume at $client that user $(id -u) can write to." >&2
    exit 1
  fi
  mkdir -m 700 $secrets
  set -f
  # shellcheck disable=SC2086 # Each name is an argument.
  gpuwire certificate --days=3650 $secrets/server $GPUWIRE_MAKE_SECRETS
  hash=$(gpuwire token $client/token)
  echo "tenant { name: \"default\" admin: true $hash }" >$secrets/tenants.txtpb
  cp $secrets/server.crt $client/ca.crt
  chmod 644 $client/token $client/ca.crt
  echo "$GPUWIRE_MAKE_SECRETS" >$secrets/names # Last, so that a start that was cut short is made again.
)

if [ -n "${GPUWIRE_MAKE_SECRETS:-}" ]; then
  if [ "$(cat $secrets/names 2>/dev/null)" != "$GPUWIRE_MAKE_SECRETS" ] || [ ! -f $client/token ]; then
    make_secrets
  fi
  set -- --tls_cert=$secrets/server.crt --tls_key=$secrets/server.key --tenants=$secrets/tenants.txtpb "$@"
fi
exec gpuwired --listen=0.0.0.0:7447 --health_listen=127.0.0.1:7448 --state_dir=$state "$@"
