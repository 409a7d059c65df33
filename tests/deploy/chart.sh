# shellcheck shell=bash
# Installs the chart into a kube-apiserver that has no nodes, and starts gpuwired as its pod would.

CHART=deploy/helm/gpuwire
export KUBECONFIG="$SCRATCH/kubeconfig" KUBECACHEDIR="$SCRATCH/kubecache"
export HELM_CACHE_HOME="$SCRATCH/helm" HELM_CONFIG_HOME="$SCRATCH/helm" HELM_DATA_HOME="$SCRATCH/helm"

start_cluster() {
  local port token=$RANDOM$RANDOM$RANDOM$RANDOM
  port="$(python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')"
  "$BUILD/bin/gpuwire" certificate "$SCRATCH/cluster" 127.0.0.1
  quietly openssl genrsa -out "$SCRATCH/accounts.key"
  echo "$token,admin,1,system:masters" >"$SCRATCH/users.csv"
  in_background etcd env -C "$SCRATCH" etcd --data-dir=etcd --listen-peer-urls=unix://peer:0 \
    --{listen,advertise}-client-urls=unix://etcd:0
  in_background apiserver env -C "$SCRATCH" kube-apiserver --etcd-servers=unix://etcd:0 \
    --{bind,advertise}-address=127.0.0.1 --secure-port="$port" --endpoint-reconciler-type=none \
    --tls-cert-file=cluster.crt --tls-private-key-file=cluster.key --token-auth-file=users.csv \
    --service-account-{,signing-}key-file=accounts.key --service-account-issuer=https://localhost \
    --service-cluster-ip-range=10.0.0.0/24 --disable-admission-plugins=ServiceAccount
  quietly kubectl config set-cluster test --server="https://127.0.0.1:$port" \
    --certificate-authority="$SCRATCH/cluster.crt"
  quietly kubectl config set-credentials admin --token="$token"
  quietly kubectl config set-context test --cluster=test --user=admin --namespace=gpus
  quietly kubectl config use-context test
  eventually kubectl get --raw=/readyz || fail "kube-apiserver did not start. $(tail "$SCRATCH/apiserver.log")"
}

# holds KIND/NAME JQ_CONDITION
holds() {
  kubectl get "$1" --output=json | jq --exit-status "$2" >/dev/null || fail "Of $1, this is false: $2"
}

# refused WORDS HELM_OPTION...
refused() {
  local printed
  ! printed="$(helm template gpuwire $CHART "${@:2}" 2>&1)" || fail "Helm has taken ${*:2}."
  [[ "$printed" == *"$1"* ]] || fail "Helm did not say \"$1\", but: $printed"
}

# With the Secrets where the pod mounts them, but under $SCRATCH and on loopback.
start_as_the_pod() {
  local pod secret folder key flags
  pod="$(kubectl get daemonset/gpuwire --output=jsonpath='{.spec.template.spec}')"
  while read -r secret folder; do
    mkdir -p "$SCRATCH$folder"
    while read -r key value; do
      base64 --decode <<<"$value" >"$SCRATCH$folder/$key"
    done < <(kubectl get secret "$secret" --output=json | jq -r '.data | to_entries[] | "\(.key) \(.value)"')
  done < <(jq -r '.containers[0].volumeMounts[] as $mount | .volumes[] | select(.secret and .name == $mount.name)
                  | "\(.secret.secretName) \($mount.mountPath)"' <<<"$pod")
  mapfile -t flags < <(jq -r '.containers[0].args[]' <<<"$pod" |
    sed -E "s|=/etc/|=$SCRATCH/etc/|; s|listen=.*|listen=127.0.0.1:0|")
  start_server "$BUILD" cpu "${flags[@]}" || fail "$REFUSAL"
}

use_outside_tools
build_cpp "${SERVER_TARGETS[@]}" gpuwire
start_cluster
"$BUILD/bin/gpuwire" certificate "$SCRATCH/server" gpuwire.gpus.svc
echo "tenant { name: 'vision' $("$BUILD/bin/gpuwire" token "$SCRATCH/token") }" >"$SCRATCH/tenants"
values=(--set image=registry.example.com/gpuwire:cuda --set tlsSecret=gpuwire-tls)
tenants=(--set-file tenants="$SCRATCH/tenants")

echo "== Missing and mistyped values"
quietly helm lint --strict $CHART "${values[@]}" "${tenants[@]}"
refused "Set image" "${values[@]:2}" "${tenants[@]}"
refused "Set tlsSecret" "${values[@]:0:2}" "${tenants[@]}"
refused "one of tenants and tenantsSecret" "${values[@]}"
refused drainSecnds "${values[@]}" "${tenants[@]}" --set drainSecnds=1

echo "== Installing it where pods are restricted"
quietly kubectl create namespace gpus
quietly kubectl label namespace gpus pod-security.kubernetes.io/{enforce,warn}=restricted
quietly kubectl create secret tls gpuwire-tls --cert="$SCRATCH/server.crt" --key="$SCRATCH/server.key"
helm template gpuwire $CHART "${values[@]}" "${tenants[@]}" >"$SCRATCH/objects.yaml"
quietly kubectl apply --dry-run=server --validate=strict --warnings-as-errors -f "$SCRATCH/objects.yaml"
quietly helm install gpuwire $CHART "${values[@]}" "${tenants[@]}" --set drainSeconds=100
holds service/gpuwire '.spec.clusterIP == "None"'
holds networkpolicy/gpuwire '.spec | .egress == null and [.ingress[].ports[].port] == ["grpc"]'
# shellcheck disable=SC2016 # The variable is jq's.
holds daemonset/gpuwire '.spec.template.spec | .terminationGracePeriodSeconds > 100 and (.containers[0] |
  .resources.limits["nvidia.com/gpu"] == "1" and any(.args[]; . == "--drain_time=100s") and
  (.readinessProbe.grpc.port as $port | any(.args[]; . == "--health_listen=[::]:\($port)")))'

echo "== The pod's flags and Secrets"
start_as_the_pod
expect serving "$BUILD/bin/gpuwire" health --server="$(grep -oP 'checks are at \K[^"]+' "$SCRATCH/server.log")"
quietly "$BUILD/bin/gpuwire" doctor --tls_ca="$SCRATCH/server.crt" --tls_server_name=gpuwire.gpus.svc \
  --token_file="$SCRATCH/token"

echo "== Upgrading it with other values"
quietly helm upgrade gpuwire $CHART "${values[@]}" --set tenantsSecret=mine,gpus=0,clientCertificates=true \
  --set runtimeClassName=nvidia --set-json 'networkPolicy={"clients":[],"scrapers":[{"namespaceSelector":{}}]}'
holds networkpolicy/gpuwire '[.spec.ingress[].ports[].port] == ["metrics"]'
holds daemonset/gpuwire '.spec.template.spec | .containers[0].resources.limits == null and
  any(.volumes[]; .secret.secretName == "mine")'
echo "The chart has passed."
