apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [volumes.yaml, server.yaml, complete.yaml]
images:
  - name: kgcomplete
    newName: registry.example.org/kgcomplete # Where you pushed the image.
    newTag: 0.2.0
