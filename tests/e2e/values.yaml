# Everything has to fit on one node with two CPUs and no device.
image:
  pullPolicy: Never

profileDefaults:
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {cpu: 1, memory: 2Gi}

profiles:
  nvidia:
    execution: {backend: cpu}
    triton:
      backend: python
      resources:
        requests: {cpu: 250m, memory: 256Mi}
      shared: {idleSeconds: 20}
  absent-image:
    image: localhost/absent:1

monitoring:
  podMonitor: {interval: 2s}
