apiVersion: v2
name: gpuwire
description: One gpuwire server on each GPU node, behind a headless Service.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0" # For gRPC probes.
