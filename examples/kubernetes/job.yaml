# Runs an experiment as three shards, each in a pod with a desktop of its own. Fill in the three YOUR_ names.
apiVersion: batch/v1
kind: Job
metadata: {name: cuaplan}
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  # Exit status 1 is a result. It is not tried again, and does not stop the other shards.
  backoffLimitPerIndex: 0
  # A pod that was evicted is replaced, and its shard resumes.
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
  template:
    spec:
      restartPolicy: Never
      # Bind this to a role that may call Bedrock.
      serviceAccountName: cuaplan
      terminationGracePeriodSeconds: 300
      initContainers:
        - name: desktop
          image: YOUR_DESKTOP_IMAGE
          # This makes it a sidecar.
          restartPolicy: Always
          startupProbe: {exec: {command: [YOUR_READY_CHECK]}}
      containers:
        - name: cuaplan
          image: YOUR_IMAGE_WITH_CUAPLAN_AND_THE_PLAN
          command: [sh, -c]
          args:
            - |
              out=/runs/shards/$JOB_COMPLETION_INDEX
              if [ -d "$out" ]; then resume=--resume; fi
              exec cuaplan run experiment.yaml --set shared=/runs/shared --shard "$JOB_COMPLETION_INDEX/3" --out "$out" $resume
          volumeMounts: [{name: runs, mountPath: /runs}]
      volumes:
        - name: runs
          # Its access mode must be ReadWriteMany.
          persistentVolumeClaim: {claimName: cuaplan-runs}
