apiVersion: v1
kind: Service
metadata:
  name: riskfront-redis
spec:
  selector:
    app: riskfront-redis
  ports:
    - port: 6379
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: riskfront-redis
spec:
  serviceName: riskfront-redis
  selector:
    matchLabels:
      app: riskfront-redis
  template:
    metadata:
      labels:
        app: riskfront-redis
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
      containers:
        - name: redis
          image: redis:8
          args:
            - --requirepass
            - $(REDISCLI_AUTH)
            - --appendonly
            - "yes"
            - --appendfsync
            - always
            - --maxmemory
            - 2gb
            - --maxmemory-policy
            - noeviction
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: { name: riskfront, key: redis_password }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          readinessProbe:
            exec:
              command: [sh, -c, "redis-cli ping | grep -q PONG"]
          resources:
            # Twice maxmemory: rewriting the append-only file forks the server.
            requests: { cpu: 250m, memory: 4Gi }
            limits: { memory: 4Gi }
          volumeMounts:
            - { name: store, mountPath: /data }
  volumeClaimTemplates:
    - metadata:
        name: store
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
