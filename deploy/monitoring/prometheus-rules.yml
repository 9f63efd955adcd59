# SPDX-License-Identifier: GPL-2.0
groups:
  - name: nmiwatch
    rules:
      # A lockup from before the first scrape is no increase.
      - alert: NmiwatchHardLockup
        expr: >
          increase(nmiwatch_lockups_total[15m]) > 0
          or (nmiwatch_lockups_total > 0 unless last_over_time(nmiwatch_lockups_total[1d] offset 15m))
        labels:
          severity: critical
        annotations:
          summary: "cpu {{ $labels.cpu }} has had a hard lockup. Run: nmiwatch incidents"

      - alert: NmiwatchLastBootLockup
        expr: >
          nmiwatch_last_boot_lockup == 1
          and ignoring (ended, kind, confidence, signature) nmiwatch_uptime_seconds < 3600
        labels:
          severity: critical
        annotations:
          summary: "The last boot ended in a lockup: {{ $labels.signature }}. Run: nmiwatch last"

      - alert: NmiwatchCpuStuck
        expr: nmiwatch_cpu_stuck == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "cpu {{ $labels.cpu }} is still stuck. Run: nmiwatch incidents"

      - alert: NmiwatchHog
        expr: >
          increase(nmiwatch_incidents_total{kind="hog"}[15m]) > 0
          or (nmiwatch_incidents_total{kind="hog"} > 0
              unless last_over_time(nmiwatch_incidents_total{kind="hog"}[1d] offset 15m))
        labels:
          severity: warning
        annotations:
          summary: "A CPU has been stuck in the kernel with interrupts on. Run: nmiwatch incidents"

      - alert: NmiwatchHungTask
        expr: >
          increase(nmiwatch_incidents_total{kind="hung"}[15m]) > 0
          or (nmiwatch_incidents_total{kind="hung"} > 0
              unless last_over_time(nmiwatch_incidents_total{kind="hung"}[1d] offset 15m))
        labels:
          severity: warning
        annotations:
          summary: "A task has hung. Run: nmiwatch why, or if it is over: nmiwatch incidents"

      - alert: NmiwatchLongStall
        expr: >
          increase(nmiwatch_stall_duration_seconds_count[15m])
          - ignoring (le) increase(nmiwatch_stall_duration_seconds_bucket{le="1.024"}[15m]) > 0.5
        labels:
          severity: warning
        annotations:
          summary: "A CPU has stalled for over a second. Run: nmiwatch incidents"

      - alert: NmiwatchCpuNotCovered
        expr: nmiwatch_cpu_covered == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "A lockup of cpu {{ $labels.cpu }} would go unseen. Run: nmiwatch status"

      # Some machines never have any, and nothing is to be done about those.
      - alert: NmiwatchCpuLostNmis
        expr: >
          nmiwatch_cpu_masked_visible == 0 and nmiwatch_cpu_covered == 1
          and max_over_time(nmiwatch_cpu_masked_visible[1d]) == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "A lockup of cpu {{ $labels.cpu }} would get no stack. Run: nmiwatch status"

      - alert: NmiwatchNotLoaded
        expr: nmiwatch_loaded == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The module is not loaded. Run: systemctl status nmiwatch"

      - alert: NmiwatchMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?nmiwatch[.]prom"} > 600
        labels:
          severity: warning
        annotations:
          summary: "The metrics are over 10 minutes old. Run: systemctl status nmiwatch-metrics"
