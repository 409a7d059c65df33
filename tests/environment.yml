# What tries the chart and the examples as their users would. `./dev` installs it into .env-tools/.
channels: [conda-forge]
dependencies:
  - kubernetes-helm=4.2.0
  - kubernetes-server=1.34.3
  - kubernetes-client=1.34.3
  - etcd=3.4.16
  - grpcurl=1.9.3
  - jq=1.8.1
  - python=3.12
  - pip
  - pip: [grpcio-tools==1.78.0, mypy==2.3.0, ruff==0.16.9]
