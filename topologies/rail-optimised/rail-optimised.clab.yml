# Written by "railyard render". To change it, edit the fabric file and render again.
name: "rail-optimised"

mgmt:
  skip-when-unused: true

topology:
  defaults:
    kind: linux
    network-mode: none
    # No more than FRR needs: some machines, CI runners among them, allow no privileged container.
    privileged: false
    cap-add: [NET_ADMIN, NET_RAW, SYS_ADMIN]
    sysctls:
      net.ipv4.conf.all.arp_ignore: 1
      net.ipv4.conf.all.rp_filter: 0
      net.ipv4.conf.default.rp_filter: 0
      net.ipv6.conf.all.accept_dad: 0
      net.ipv6.conf.default.accept_dad: 0

  groups:
    host:
      image: "railyard-node:latest"
      image-pull-policy: Never
      sysctls:
        net.ipv4.conf.all.arp_announce: 2
    switch:
      image: "railyard-node:latest"
      image-pull-policy: Never
      # Lets a switch remount its /proc/sys, to set its ECMP seed.
      security-opts: [apparmor=unconfined]
      sysctls:
        net.ipv4.ip_forward: 1
        net.ipv6.conf.all.forwarding: 1
        # ECMP hashes addresses, protocol and ports.
        net.ipv4.fib_multipath_hash_policy: 3
        net.ipv4.fib_multipath_hash_fields: "0x37"
        net.ipv6.fib_multipath_hash_policy: 3
        net.ipv6.fib_multipath_hash_fields: "0x37"

  nodes:
    h1:
      group: host
      exec:
        - ip address add 10.1.0.1/31 dev r0a
        - ip route add 10.1.0.0/16 via 10.1.0.0 dev r0a metric 100
        - ip route add 10.1.0.0/16 via 10.1.0.0 dev r0a table 10000
        - ip address add 10.2.0.1/31 dev r0b
        - ip route add 10.2.0.0/16 via 10.2.0.0 dev r0b metric 100
        - ip route add 10.2.0.0/16 via 10.2.0.0 dev r0b table 10001
        - ip address add 10.1.0.3/31 dev r1a
        - ip route add 10.1.0.0/16 via 10.1.0.2 dev r1a metric 101
        - ip route add 10.1.0.0/16 via 10.1.0.2 dev r1a table 10002
        - ip address add 10.2.0.3/31 dev r1b
        - ip route add 10.2.0.0/16 via 10.2.0.2 dev r1b metric 101
        - ip route add 10.2.0.0/16 via 10.2.0.2 dev r1b table 10003
        - ip address add 10.1.0.5/31 dev r2a
        - ip route add 10.1.0.0/16 via 10.1.0.4 dev r2a metric 102
        - ip route add 10.1.0.0/16 via 10.1.0.4 dev r2a table 10004
        - ip address add 10.2.0.5/31 dev r2b
        - ip route add 10.2.0.0/16 via 10.2.0.4 dev r2b metric 102
        - ip route add 10.2.0.0/16 via 10.2.0.4 dev r2b table 10005
        - ip address add 10.1.0.7/31 dev r3a
        - ip route add 10.1.0.0/16 via 10.1.0.6 dev r3a metric 103
        - ip route add 10.1.0.0/16 via 10.1.0.6 dev r3a table 10006
        - ip address add 10.2.0.7/31 dev r3b
        - ip route add 10.2.0.0/16 via 10.2.0.6 dev r3b metric 103
        - ip route add 10.2.0.0/16 via 10.2.0.6 dev r3b table 10007
        - ip rule add from 10.1.0.1 table 10000 priority 10000
        - ip rule add from 10.2.0.1 table 10001 priority 10001
        - ip rule add from 10.1.0.3 table 10002 priority 10002
        - ip rule add from 10.2.0.3 table 10003 priority 10003
        - ip rule add from 10.1.0.5 table 10004 priority 10004
        - ip rule add from 10.2.0.5 table 10005 priority 10005
        - ip rule add from 10.1.0.7 table 10006 priority 10006
        - ip rule add from 10.2.0.7 table 10007 priority 10007
    h2:
      group: host
      exec:
        - ip address add 10.1.0.9/31 dev r0a
        - ip route add 10.1.0.0/16 via 10.1.0.8 dev r0a metric 100
        - ip route add 10.1.0.0/16 via 10.1.0.8 dev r0a table 10000
        - ip address add 10.2.0.9/31 dev r0b
        - ip route add 10.2.0.0/16 via 10.2.0.8 dev r0b metric 100
        - ip route add 10.2.0.0/16 via 10.2.0.8 dev r0b table 10001
        - ip address add 10.1.0.11/31 dev r1a
        - ip route add 10.1.0.0/16 via 10.1.0.10 dev r1a metric 101
        - ip route add 10.1.0.0/16 via 10.1.0.10 dev r1a table 10002
        - ip address add 10.2.0.11/31 dev r1b
        - ip route add 10.2.0.0/16 via 10.2.0.10 dev r1b metric 101
        - ip route add 10.2.0.0/16 via 10.2.0.10 dev r1b table 10003
        - ip address add 10.1.0.13/31 dev r2a
        - ip route add 10.1.0.0/16 via 10.1.0.12 dev r2a metric 102
        - ip route add 10.1.0.0/16 via 10.1.0.12 dev r2a table 10004
        - ip address add 10.2.0.13/31 dev r2b
        - ip route add 10.2.0.0/16 via 10.2.0.12 dev r2b metric 102
        - ip route add 10.2.0.0/16 via 10.2.0.12 dev r2b table 10005
        - ip address add 10.1.0.15/31 dev r3a
        - ip route add 10.1.0.0/16 via 10.1.0.14 dev r3a metric 103
        - ip route add 10.1.0.0/16 via 10.1.0.14 dev r3a table 10006
        - ip address add 10.2.0.15/31 dev r3b
        - ip route add 10.2.0.0/16 via 10.2.0.14 dev r3b metric 103
        - ip route add 10.2.0.0/16 via 10.2.0.14 dev r3b table 10007
        - ip rule add from 10.1.0.9 table 10000 priority 10000
        - ip rule add from 10.2.0.9 table 10001 priority 10001
        - ip rule add from 10.1.0.11 table 10002 priority 10002
        - ip rule add from 10.2.0.11 table 10003 priority 10003
        - ip rule add from 10.1.0.13 table 10004 priority 10004
        - ip rule add from 10.2.0.13 table 10005 priority 10005
        - ip rule add from 10.1.0.15 table 10006 priority 10006
        - ip rule add from 10.2.0.15 table 10007 priority 10007
    h3:
      group: host
      exec:
        - ip address add 10.1.0.17/31 dev r0a
        - ip route add 10.1.0.0/16 via 10.1.0.16 dev r0a metric 100
        - ip route add 10.1.0.0/16 via 10.1.0.16 dev r0a table 10000
        - ip address add 10.2.0.17/31 dev r0b
        - ip route add 10.2.0.0/16 via 10.2.0.16 dev r0b metric 100
        - ip route add 10.2.0.0/16 via 10.2.0.16 dev r0b table 10001
        - ip address add 10.1.0.19/31 dev r1a
        - ip route add 10.1.0.0/16 via 10.1.0.18 dev r1a metric 101
        - ip route add 10.1.0.0/16 via 10.1.0.18 dev r1a table 10002
        - ip address add 10.2.0.19/31 dev r1b
        - ip route add 10.2.0.0/16 via 10.2.0.18 dev r1b metric 101
        - ip route add 10.2.0.0/16 via 10.2.0.18 dev r1b table 10003
        - ip address add 10.1.0.21/31 dev r2a
        - ip route add 10.1.0.0/16 via 10.1.0.20 dev r2a metric 102
        - ip route add 10.1.0.0/16 via 10.1.0.20 dev r2a table 10004
        - ip address add 10.2.0.21/31 dev r2b
        - ip route add 10.2.0.0/16 via 10.2.0.20 dev r2b metric 102
        - ip route add 10.2.0.0/16 via 10.2.0.20 dev r2b table 10005
        - ip address add 10.1.0.23/31 dev r3a
        - ip route add 10.1.0.0/16 via 10.1.0.22 dev r3a metric 103
        - ip route add 10.1.0.0/16 via 10.1.0.22 dev r3a table 10006
        - ip address add 10.2.0.23/31 dev r3b
        - ip route add 10.2.0.0/16 via 10.2.0.22 dev r3b metric 103
        - ip route add 10.2.0.0/16 via 10.2.0.22 dev r3b table 10007
        - ip rule add from 10.1.0.17 table 10000 priority 10000
        - ip rule add from 10.2.0.17 table 10001 priority 10001
        - ip rule add from 10.1.0.19 table 10002 priority 10002
        - ip rule add from 10.2.0.19 table 10003 priority 10003
        - ip rule add from 10.1.0.21 table 10004 priority 10004
        - ip rule add from 10.2.0.21 table 10005 priority 10005
        - ip rule add from 10.1.0.23 table 10006 priority 10006
        - ip rule add from 10.2.0.23 table 10007 priority 10007
    h4:
      group: host
      exec:
        - ip address add 10.1.0.25/31 dev r0a
        - ip route add 10.1.0.0/16 via 10.1.0.24 dev r0a metric 100
        - ip route add 10.1.0.0/16 via 10.1.0.24 dev r0a table 10000
        - ip address add 10.2.0.25/31 dev r0b
        - ip route add 10.2.0.0/16 via 10.2.0.24 dev r0b metric 100
        - ip route add 10.2.0.0/16 via 10.2.0.24 dev r0b table 10001
        - ip address add 10.1.0.27/31 dev r1a
        - ip route add 10.1.0.0/16 via 10.1.0.26 dev r1a metric 101
        - ip route add 10.1.0.0/16 via 10.1.0.26 dev r1a table 10002
        - ip address add 10.2.0.27/31 dev r1b
        - ip route add 10.2.0.0/16 via 10.2.0.26 dev r1b metric 101
        - ip route add 10.2.0.0/16 via 10.2.0.26 dev r1b table 10003
        - ip address add 10.1.0.29/31 dev r2a
        - ip route add 10.1.0.0/16 via 10.1.0.28 dev r2a metric 102
        - ip route add 10.1.0.0/16 via 10.1.0.28 dev r2a table 10004
        - ip address add 10.2.0.29/31 dev r2b
        - ip route add 10.2.0.0/16 via 10.2.0.28 dev r2b metric 102
        - ip route add 10.2.0.0/16 via 10.2.0.28 dev r2b table 10005
        - ip address add 10.1.0.31/31 dev r3a
        - ip route add 10.1.0.0/16 via 10.1.0.30 dev r3a metric 103
        - ip route add 10.1.0.0/16 via 10.1.0.30 dev r3a table 10006
        - ip address add 10.2.0.31/31 dev r3b
        - ip route add 10.2.0.0/16 via 10.2.0.30 dev r3b metric 103
        - ip route add 10.2.0.0/16 via 10.2.0.30 dev r3b table 10007
        - ip rule add from 10.1.0.25 table 10000 priority 10000
        - ip rule add from 10.2.0.25 table 10001 priority 10001
        - ip rule add from 10.1.0.27 table 10002 priority 10002
        - ip rule add from 10.2.0.27 table 10003 priority 10003
        - ip rule add from 10.1.0.29 table 10004 priority 10004
        - ip rule add from 10.2.0.29 table 10005 priority 10005
        - ip rule add from 10.1.0.31 table 10006 priority 10006
        - ip rule add from 10.2.0.31 table 10007 priority 10007
    leaf-a1:
      group: switch
      binds:
        - leaf-a1/daemons:/etc/frr/daemons
        - leaf-a1/frr.conf:/etc/frr/frr.conf
      exec:
        - sh -c 'mount -o remount,rw /proc/sys 2>/dev/null; sysctl -e -w net.ipv4.fib_multipath_hash_seed=765974352'
    leaf-a2:
      group: switch
      binds:
        - leaf-a2/daemons:/etc/frr/daemons
        - leaf-a2/frr.conf:/etc/frr/frr.conf
      exec:
        - sh -c 'mount -o remount,rw /proc/sys 2>/dev/null; sysctl -e -w net.ipv4.fib_multipath_hash_seed=1634061834'
    leaf-a3:
      group: switch
      binds:
        - leaf-a3/daemons:/etc/frr/daemons
        - leaf-a3/frr.conf:/etc/frr/frr.conf
      exec:
        - sh -c 'mount -o remount,rw /proc/sys 2>/dev/null; sysctl -e -w net.ipv4.fib_multipath_hash_seed=755155483'
    leaf-a4:
      group: switch
      binds:
        - leaf-a4/daemons:/etc/frr/daemons
        - leaf-a4/frr.conf:/etc/frr/frr.conf
      exec:
        - sh -c 'mount -o remount,rw /proc/sys 2>/dev/null; sysctl -e -w net.ipv4.fib_multipath_hash_seed=762649000'
    spine-a1:
      group: switch
      binds:
        - spine-a1/daemons:/etc/frr/daemons
        - spine-a1/frr.conf:/etc/frr/frr.conf
      exec:
        - sh -c 'mount -o remount,rw /proc/sys 2>/dev/null; sysctl -e -w net.ipv4.fib_multipath_hash_seed=1922803218'
    spine-a2:
      group: switch
      binds:
        - spine-a2/daemons:/etc/frr/daemons
        - spine-a2/frr.conf:/etc/frr/frr.conf
      exec:
        - sh -c 'mount -o remount,rw /proc/sys 2>/dev/null; sysctl -e -w net.ipv4.fib_multipath_hash_seed=1456977857'
    leaf-b1:
      group: switch
      binds:
        - leaf-b1/daemons:/etc/frr/daemons
        - leaf-b1/frr.conf:/etc/frr/frr.conf
      exec:
        - sh -c 'mount -o remount,rw /proc/sys 2>/dev/null; sysctl -e -w net.ipv4.fib_multipath_hash_seed=942774542'
    leaf-b2:
      group: switch
      binds:
        - leaf-b2/daemons:/etc/frr/daemons
        - leaf-b2/frr.conf:/etc/frr/frr.conf
      exec:
        - sh -c 'mount -o remount,rw /proc/sys 2>/dev/null; sysctl -e -w net.ipv4.fib_multipath_hash_seed=727132945'
    leaf-b3:
      group: switch
      binds:
        - leaf-b3/daemons:/etc/frr/daemons
        - leaf-b3/frr.conf:/etc/frr/frr.conf
      exec:
        - sh -c 'mount -o remount,rw /proc/sys 2>/dev/null; sysctl -e -w net.ipv4.fib_multipath_hash_seed=973851784'
    leaf-b4:
      group: switch
      binds:
        - leaf-b4/daemons:/etc/frr/daemons
        - leaf-b4/frr.conf:/etc/frr/frr.conf
      exec:
        - sh -c 'mount -o remount,rw /proc/sys 2>/dev/null; sysctl -e -w net.ipv4.fib_multipath_hash_seed=53397794'
    spine-b1:
      group: switch
      binds:
        - spine-b1/daemons:/etc/frr/daemons
        - spine-b1/frr.conf:/etc/frr/frr.conf
      exec:
        - sh -c 'mount -o remount,rw /proc/sys 2>/dev/null; sysctl -e -w net.ipv4.fib_multipath_hash_seed=1477762220'
    spine-b2:
      group: switch
      binds:
        - spine-b2/daemons:/etc/frr/daemons
        - spine-b2/frr.conf:/etc/frr/frr.conf
      exec:
        - sh -c 'mount -o remount,rw /proc/sys 2>/dev/null; sysctl -e -w net.ipv4.fib_multipath_hash_seed=348129589'

  links:
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h1, interface: r0a, mac: "02:6c:03:51:6f:20" }
        - { node: leaf-a1, interface: swp1, mac: "02:bc:e1:24:fb:5d" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h1, interface: r0b, mac: "02:47:a2:d6:a8:ae" }
        - { node: leaf-b1, interface: swp1, mac: "02:b2:15:10:64:ac" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h1, interface: r1a, mac: "02:17:2e:c5:2e:d9" }
        - { node: leaf-a2, interface: swp1, mac: "02:15:a4:3e:b2:c6" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h1, interface: r1b, mac: "02:00:c1:a0:6d:95" }
        - { node: leaf-b2, interface: swp1, mac: "02:38:25:aa:0e:ee" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h1, interface: r2a, mac: "02:4d:3c:fd:ee:76" }
        - { node: leaf-a3, interface: swp1, mac: "02:05:ce:fc:97:47" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h1, interface: r2b, mac: "02:e0:1a:e6:dc:f1" }
        - { node: leaf-b3, interface: swp1, mac: "02:50:ac:19:45:7b" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h1, interface: r3a, mac: "02:65:32:47:dc:cf" }
        - { node: leaf-a4, interface: swp1, mac: "02:a0:24:b0:aa:88" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h1, interface: r3b, mac: "02:89:d2:be:71:4e" }
        - { node: leaf-b4, interface: swp1, mac: "02:18:e1:a2:c0:b5" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h2, interface: r0a, mac: "02:91:5c:80:55:0f" }
        - { node: leaf-a1, interface: swp2, mac: "02:36:c2:a0:d1:14" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h2, interface: r0b, mac: "02:18:75:35:41:57" }
        - { node: leaf-b1, interface: swp2, mac: "02:f8:2e:0c:9e:c3" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h2, interface: r1a, mac: "02:e1:b9:c3:57:42" }
        - { node: leaf-a2, interface: swp2, mac: "02:35:c2:05:73:8f" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h2, interface: r1b, mac: "02:30:5e:28:58:ca" }
        - { node: leaf-b2, interface: swp2, mac: "02:56:6b:03:4d:ee" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h2, interface: r2a, mac: "02:fa:d6:a8:63:26" }
        - { node: leaf-a3, interface: swp2, mac: "02:b6:71:a6:d6:1b" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h2, interface: r2b, mac: "02:b4:4a:82:94:32" }
        - { node: leaf-b3, interface: swp2, mac: "02:d1:4f:95:ea:c2" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h2, interface: r3a, mac: "02:1d:6f:7f:c0:f0" }
        - { node: leaf-a4, interface: swp2, mac: "02:a1:e7:48:87:78" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h2, interface: r3b, mac: "02:c2:fd:dc:f2:8c" }
        - { node: leaf-b4, interface: swp2, mac: "02:be:24:8b:ec:04" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h3, interface: r0a, mac: "02:13:9e:25:0f:cc" }
        - { node: leaf-a1, interface: swp3, mac: "02:10:98:fa:7c:dc" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h3, interface: r0b, mac: "02:cb:83:64:17:2e" }
        - { node: leaf-b1, interface: swp3, mac: "02:21:1f:ef:72:89" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h3, interface: r1a, mac: "02:0d:7c:95:4d:7b" }
        - { node: leaf-a2, interface: swp3, mac: "02:09:11:00:f3:3f" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h3, interface: r1b, mac: "02:53:7a:87:50:29" }
        - { node: leaf-b2, interface: swp3, mac: "02:2e:d6:6f:14:94" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h3, interface: r2a, mac: "02:ca:07:aa:81:09" }
        - { node: leaf-a3, interface: swp3, mac: "02:e0:55:e5:1b:c0" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h3, interface: r2b, mac: "02:e4:5a:99:0b:c0" }
        - { node: leaf-b3, interface: swp3, mac: "02:b5:cb:45:b9:4d" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h3, interface: r3a, mac: "02:36:44:bf:a3:58" }
        - { node: leaf-a4, interface: swp3, mac: "02:35:b9:17:9b:be" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h3, interface: r3b, mac: "02:a9:9e:e0:30:a4" }
        - { node: leaf-b4, interface: swp3, mac: "02:29:5d:51:99:40" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h4, interface: r0a, mac: "02:be:76:ab:c1:1a" }
        - { node: leaf-a1, interface: swp4, mac: "02:08:b0:f0:27:d7" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h4, interface: r0b, mac: "02:18:89:e0:a5:94" }
        - { node: leaf-b1, interface: swp4, mac: "02:a1:54:c6:69:8e" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h4, interface: r1a, mac: "02:cc:1c:12:f4:e3" }
        - { node: leaf-a2, interface: swp4, mac: "02:2d:c8:40:73:8a" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h4, interface: r1b, mac: "02:f7:a5:f2:ee:c1" }
        - { node: leaf-b2, interface: swp4, mac: "02:db:a7:4e:da:ab" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h4, interface: r2a, mac: "02:4f:f8:18:c9:e3" }
        - { node: leaf-a3, interface: swp4, mac: "02:d6:d7:2d:54:a6" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h4, interface: r2b, mac: "02:62:56:d8:ee:38" }
        - { node: leaf-b3, interface: swp4, mac: "02:18:d1:31:57:6f" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h4, interface: r3a, mac: "02:80:51:64:ee:2d" }
        - { node: leaf-a4, interface: swp4, mac: "02:d8:99:1f:7c:ad" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h4, interface: r3b, mac: "02:f3:dc:c9:47:16" }
        - { node: leaf-b4, interface: swp4, mac: "02:da:45:e5:a5:21" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-a1, interface: swp5, mac: "02:70:c6:cb:d7:63" }
        - { node: spine-a1, interface: swp1, mac: "02:20:e1:32:34:7b" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-a1, interface: swp6, mac: "02:03:bf:79:e4:e2" }
        - { node: spine-a2, interface: swp1, mac: "02:02:b1:4e:89:cf" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-a2, interface: swp5, mac: "02:58:da:09:a2:81" }
        - { node: spine-a1, interface: swp2, mac: "02:9d:b9:50:30:06" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-a2, interface: swp6, mac: "02:f4:6b:93:6c:ca" }
        - { node: spine-a2, interface: swp2, mac: "02:31:7f:50:67:9e" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-a3, interface: swp5, mac: "02:ac:71:a2:92:67" }
        - { node: spine-a1, interface: swp3, mac: "02:ef:09:a2:93:15" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-a3, interface: swp6, mac: "02:89:2d:b4:3b:a5" }
        - { node: spine-a2, interface: swp3, mac: "02:f9:90:ea:06:f2" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-a4, interface: swp5, mac: "02:ba:ba:78:e1:a5" }
        - { node: spine-a1, interface: swp4, mac: "02:89:e7:4c:60:10" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-a4, interface: swp6, mac: "02:dc:25:eb:8b:70" }
        - { node: spine-a2, interface: swp4, mac: "02:a1:32:e8:4d:fd" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-b1, interface: swp5, mac: "02:f9:e1:12:31:59" }
        - { node: spine-b1, interface: swp1, mac: "02:b8:41:15:f5:bc" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-b1, interface: swp6, mac: "02:af:64:94:5f:73" }
        - { node: spine-b2, interface: swp1, mac: "02:ab:3a:27:c7:c9" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-b2, interface: swp5, mac: "02:cd:00:df:c3:21" }
        - { node: spine-b1, interface: swp2, mac: "02:8c:fa:26:ce:74" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-b2, interface: swp6, mac: "02:1d:7a:c3:dd:cf" }
        - { node: spine-b2, interface: swp2, mac: "02:94:3c:cf:48:2c" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-b3, interface: swp5, mac: "02:54:fb:63:ee:e5" }
        - { node: spine-b1, interface: swp3, mac: "02:8e:59:a1:e8:a3" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-b3, interface: swp6, mac: "02:c2:a7:26:46:10" }
        - { node: spine-b2, interface: swp3, mac: "02:81:d5:53:3a:54" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-b4, interface: swp5, mac: "02:56:d2:d8:5f:60" }
        - { node: spine-b1, interface: swp4, mac: "02:dc:47:ad:07:36" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: leaf-b4, interface: swp6, mac: "02:be:55:16:c9:dd" }
        - { node: spine-b2, interface: swp4, mac: "02:85:78:3f:0b:8a" }
