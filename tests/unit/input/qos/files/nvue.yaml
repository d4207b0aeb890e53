- set:
    system:
      hostname: rail-1
    interface:
      swp1-2,5,swp7s0-1:
        qos:
          pfc-watchdog:
            state: enable
    qos:
      roce:
        enable: on
        mode: lossless
      congestion-control:
        default-global:
          traffic-class:
            '3':
              min-threshold: 90000
      traffic-pool:
        roce-lossless:
          memory-percent: 70
