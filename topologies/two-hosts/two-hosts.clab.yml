# Written by "railyard render". To change it, edit the fabric file and render again.
name: "two-hosts"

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
    h2:
      group: host
      exec:
        - ip address add 10.1.0.3/31 dev r0a
        - ip route add 10.1.0.0/16 via 10.1.0.2 dev r0a metric 100
    leaf-a1:
      group: switch
      binds:
        - leaf-a1/daemons:/etc/frr/daemons
        - leaf-a1/frr.conf:/etc/frr/frr.conf
      exec:
        - sh -c 'mount -o remount,rw /proc/sys 2>/dev/null; sysctl -e -w net.ipv4.fib_multipath_hash_seed=765974352'

  links:
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h1, interface: r0a, mac: "02:6c:03:51:6f:20" }
        - { node: leaf-a1, interface: swp1, mac: "02:bc:e1:24:fb:5d" }
    - type: veth
      mtu: 9000
      endpoints:
        - { node: h2, interface: r0a, mac: "02:91:5c:80:55:0f" }
        - { node: leaf-a1, interface: swp2, mac: "02:36:c2:a0:d1:14" }
