# Written by "railyard render". To change it, edit the fabric file and render again.
name: "dual-plane"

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
        - ip address add 10.2.0.1/31 dev r0b
        - ip route add 10.2.0.0/16 via 10.2.0.0 dev r0b metric 100
    h2:
      group: host
      exec:
        - ip address add 10.1.0.3/31 dev r0a
        - ip route add 10.1.0.0/16 via 10.1.0.2 dev r0a metric 100
        - ip address add 10.2.0.3/31 dev r0b
        - ip route add 10.2.0.0/16 via 10.2.0.2 dev r0b metric 100
    h3:
      group: host
      exec:
        - ip address add 10.1.0.5/31 dev r0a
        - ip route add 10.1.0.0/16 via 10.1.0.4 dev r0a metric 100
        - ip address add 10.2.0.5/31 dev r0b
        - ip route add 10.2.0.0/16 via 10.2.0.4 dev r0b metric 100
    h4:
      group: host
      exec:
        - ip address add 10.1.0.7/31 dev r0a
        - ip route add 10.1.0.0/16 via 10.1.0.6 dev r0a metric 100
        - ip address add 10.2.0.7/31 dev r0b
        - ip route add 10.2.0.0/16 via 10.2.0.6 dev r0b metric 100
    h5:
      group: host
      exec:
        - ip address add 10.1.0.9/31 dev r0a
        - ip route add 10.1.0.0/16 via 10.1.0.8 dev r0a metric 100
        - ip address add 10.2.0.9/31 dev r0b
        - ip route add 10.2.0.0/16 via 10.2.0.8 dev r0b metric 100
    h6:
      group: host
      exec:
        - ip address add 10.1.0.11/31 dev r0a
        - ip route add 10.1.0.0/16 via 10.1.0.10 dev r0a metric 100
        - ip address add 10.2.0.11/31 dev r0b
        - ip route add 10.2.0.0/16 via 10.2.0.10 dev r0b metric 100
    h7:
      group: host
      exec:
        - ip address add 10.1.0.13/31 dev r0a
        - ip route add 10.1.0.0/16 via 10.1.0.12 dev r0a metric 100
        - ip address add 10.2.0.13/31 dev r0b
        - ip route add 10.2.0.0/16 via 10.2.0.12 dev r0b metric 100
    h8:
      group: host
      exec:
        - ip address add 10.1.0.15/31 dev r0a
        - ip route add 10.1.0.0/16 via 10.1.0.14 dev r0a metric 100
        - ip address add 10.2.0.15/31 dev r0b
        - ip route add 10.2.0.0/16 via 10.2.0.14 dev r0b metric 100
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
        - { node: h5, interface: r0a, mac: "02:4c:76:4a:ab:92" }
        - { node: leaf-a2, interface: swp1, mac: "02:15:a4:3e:b2:c6" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h5, interface: r0b, mac: "02:39:11:70:a0:7c" }
        - { node: leaf-b2, interface: swp1, mac: "02:38:25:aa:0e:ee" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h6, interface: r0a, mac: "02:d9:ae:c5:c7:30" }
        - { node: leaf-a2, interface: swp2, mac: "02:35:c2:05:73:8f" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h6, interface: r0b, mac: "02:34:4a:08:58:f6" }
        - { node: leaf-b2, interface: swp2, mac: "02:56:6b:03:4d:ee" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h7, interface: r0a, mac: "02:eb:54:31:1a:ea" }
        - { node: leaf-a2, interface: swp3, mac: "02:09:11:00:f3:3f" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h7, interface: r0b, mac: "02:02:48:95:17:00" }
        - { node: leaf-b2, interface: swp3, mac: "02:2e:d6:6f:14:94" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h8, interface: r0a, mac: "02:47:37:71:9b:f6" }
        - { node: leaf-a2, interface: swp4, mac: "02:2d:c8:40:73:8a" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h8, interface: r0b, mac: "02:c2:cf:b5:ba:aa" }
        - { node: leaf-b2, interface: swp4, mac: "02:db:a7:4e:da:ab" }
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
