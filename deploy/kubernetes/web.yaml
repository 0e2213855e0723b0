apiVersion: v1
kind: Service
metadata:
  name: riskfront-web
spec:
  selector:
    app: riskfront-web
  ports:
    - port: 8000
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: riskfront-web
spec:
  selector:
    matchLabels:
      app: riskfront-web
  template:
    metadata:
      labels:
        app: riskfront-web
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
      containers:
        - name: web
          image: riskfront
          command:
            - riskfront
            - serve
            - --host=0.0.0.0
            - --port=8000
            - --address=http://riskfront-head-svc:8265
          env:
            - name: RISKFRONT_TOKEN
              valueFrom:
                secretKeyRef: { name: riskfront, key: web_token }
            - name: RAY_AUTH_TOKEN
              valueFrom:
                secretKeyRef: { name: riskfront, key: auth_token }
            - name: REDIS_STORE_PASSWORD
              valueFrom:
                secretKeyRef: { name: riskfront, key: redis_password }
            - name: RISKFRONT_STORE
              value: redis://:$(REDIS_STORE_PASSWORD)@riskfront-redis:6379/0
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          # /health fails while the store is down, which a restart would not mend.
          readinessProbe:
            httpGet: { path: /health, port: 8000 }
          livenessProbe:
            tcpSocket: { port: 8000 }
            initialDelaySeconds: 20
          resources:
            requests: { cpu: 500m, memory: 2Gi }
            limits: { memory: 2Gi }
