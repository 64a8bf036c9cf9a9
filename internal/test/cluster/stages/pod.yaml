---
# Reports what the images' names call for. It plays again when an image changes in place.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-run
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - jq: {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - jq: {key: .status.phase, operator: In, values: [Pending, Running]}
      - jq:
          key: '[.spec.containers[].image] == [.status.containerStatuses[]?.image]'
          operator: In
          values: ["false"]
  delay:
    durationFrom:
      jq:
        expression: 'if any(.spec.containers[].image; contains("slow")) then "3s" else "0s" end'
  steps:
    - patch:
        subresource: status
        root: status
        template: |
          {{ $now := Now | Quote }}
          {{ $ends := ne .spec.restartPolicy "Always" }}
          {{ $images := "" }}
          {{ range .spec.containers }}{{ $images = cat $images .image }}{{ end }}

          {{ $ready := "False" }}
          {{ if regexMatch "unpullable|invalid|secretless" $images }}
          phase: Pending
          {{ else if contains "crashing" $images }}
          phase: Running
          {{ else if and $ends (contains "failing" $images) }}
          phase: Failed
          {{ else if $ends }}
          phase: Succeeded
          {{ else }}
          phase: Running
          {{ $ready = "True" }}
          {{ end }}

          startTime: {{ with .status.startTime }}{{ Quote . }}{{ else }}{{ $now }}{{ end }}
          podIP: {{ or .status.podIP (PodIPWith .spec.nodeName false .metadata.uid .metadata.name .metadata.namespace) }}
          conditions:
            - {type: Initialized, status: "True", lastTransitionTime: {{ $now }}}
            - {type: ContainersReady, status: "{{ $ready }}", lastTransitionTime: {{ $now }}}
            - {type: Ready, status: "{{ $ready }}", lastTransitionTime: {{ $now }}}

          initContainerStatuses:
          {{ range .spec.initContainers }}
            - name: {{ Quote .name }}
              image: {{ Quote .image }}
              {{ if and .restartPolicy (not $ends) }}
              ready: true
              started: true
              state: {running: {startedAt: {{ $now }}}}
              {{ else }}
              ready: true
              state: {terminated: {reason: Completed, exitCode: 0, finishedAt: {{ $now }}}}
              {{ end }}
          {{ end }}

          containerStatuses:
          {{ range .spec.containers }}
            - name: {{ Quote .name }}
              image: {{ Quote .image }}
              {{ if contains "unpullable" .image }}
              state: {waiting: {reason: ImagePullBackOff, message: {{ printf "Back-off pulling image %q" .image | Quote }}}}
              {{ else if contains "invalid" .image }}
              state: {waiting: {reason: InvalidImageName, message: {{ printf "Failed to apply default image tag %q: invalid reference format" .image | Quote }}}}
              {{ else if contains "secretless" .image }}
              {{ $secret := "" }}
              {{ range .envFrom }}{{ with .secretRef }}{{ $secret = or $secret .name }}{{ end }}{{ end }}
              {{ range .env }}{{ with .valueFrom }}{{ with .secretKeyRef }}{{ $secret = or $secret .name }}{{ end }}{{ end }}{{ end }}
              state: {waiting: {reason: CreateContainerConfigError, message: {{ printf "secret %q not found" $secret | Quote }}}}
              {{ else if contains "crashing" .image }}
              restartCount: 3
              state: {waiting: {reason: CrashLoopBackOff, message: back-off 40s restarting failed container {{ .name }}}}
              lastState: {terminated: {reason: Error, exitCode: 1, finishedAt: {{ $now }}}}
              {{ else if and $ends (contains "failing" .image) }}
              state: {terminated: {reason: Error, exitCode: 1, finishedAt: {{ $now }}}}
              {{ else if $ends }}
              state: {terminated: {reason: Completed, exitCode: 0, finishedAt: {{ $now }}}}
              {{ else }}
              ready: true
              started: true
              state: {running: {startedAt: {{ $now }}}}
              {{ end }}
          {{ end }}
---
# Ends the grace period, as a kubelet does once the containers are gone. Finalizers still hold.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-stop
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - jq: {key: '.metadata.deletionGracePeriodSeconds > 0', operator: In, values: ["true"]}
  steps:
    - delete: true
