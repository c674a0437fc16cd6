# ML-KEM-768 beside Ibex, on the host's own clock, so that `pqdse confirm --rtl` can run the whole system.
name: mlkem-ibex
soc: ibex
workloads: [mlkem768-keygen, mlkem768-encaps, mlkem768-decaps]
space:
  memory: shared
  unroll: 1
  pipelining: true
  shared_ports: [1, 2, 4]
  clock_ns: 10
kernels:
  keccak: {}
  mlkem_ntt: {}
  mlkem_intt: {}
  mlkem_basemul: {}
  mlkem_noise: {}
  mlkem_uniform: {}
