# The fields of KubeRay's RayCluster (ray.io/v1) that we use, after its API types in
# ray-operator/apis/ray/v1/raycluster_types.go. Pod templates are checked by Kubernetes' own schema.
type: object
additionalProperties: false
required: [headGroupSpec]
properties:
  rayVersion: { type: string }
  enableInTreeAutoscaling: { type: boolean }
  autoscalerOptions:
    additionalProperties: false
    properties:
      version: { enum: [v1, v2] }
      idleTimeoutSeconds: { type: integer }
      env: { type: array }
  headGroupSpec:
    additionalProperties: false
    required: [template]
    properties:
      serviceType: { type: string }
      rayStartParams: &parameters
        additionalProperties: { type: string }
      template: { type: object }
  workerGroupSpecs:
    type: array
    items:
      additionalProperties: false
      required: [groupName, minReplicas, maxReplicas, template]
      properties:
        groupName: { type: string }
        replicas: { type: integer }
        minReplicas: { type: integer }
        maxReplicas: { type: integer }
        rayStartParams: *parameters
        template: { type: object }
