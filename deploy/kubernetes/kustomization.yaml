# Needs the KubeRay operator and the secret `riskfront`. docs/cluster.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - redis.yaml
  - ray.yaml
  - web.yaml
images:
  - name: riskfront
    newName: riskfront # where you pushed the image
    newTag: 0.1.0
