apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: riskfront
spec:
  rayVersion: 2.61.0
  enableInTreeAutoscaling: true
  autoscalerOptions:
    version: v2
    idleTimeoutSeconds: 120
    env:
      - &token
        name: RAY_AUTH_TOKEN
        valueFrom:
          secretKeyRef: { name: riskfront, key: auth_token }
  # Coordinators run here and actors don't, so that losing a worker never ends a run.
  headGroupSpec:
    serviceType: ClusterIP
    rayStartParams:
      num-cpus: "0"
    template:
      spec:
        restartPolicy: Never
        securityContext: &unprivileged
          runAsNonRoot: true
          runAsUser: 1000
        containers:
          - name: head
            image: riskfront
            env:
              - *token
              - name: REDIS_STORE_PASSWORD
                valueFrom:
                  secretKeyRef: { name: riskfront, key: redis_password }
              - name: RISKFRONT_STORE
                value: redis://:$(REDIS_STORE_PASSWORD)@riskfront-redis:6379/0
            ports:
              - { name: gcs-server, containerPort: 6379 }
              - { name: dashboard, containerPort: 8265 }
            securityContext: &confined
              allowPrivilegeEscalation: false
              capabilities: { drop: [ALL] }
            resources:
              requests: { cpu: "2", memory: 8Gi }
              limits: { cpu: "2", memory: 8Gi }
  workerGroupSpecs:
    - groupName: workers
      replicas: 1
      minReplicas: 1
      maxReplicas: 16
      rayStartParams: {}
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext: *unprivileged
          containers:
            - name: worker
              image: riskfront
              env:
                - *token
              securityContext: *confined
              resources:
                requests: { cpu: "4", memory: 6Gi }
                limits: { cpu: "4", memory: 6Gi }
