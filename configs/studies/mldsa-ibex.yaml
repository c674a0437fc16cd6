# ML-DSA-65 beside Ibex, on the host's own clock, so that `pqdse confirm --rtl` can run the whole system.
name: mldsa-ibex
soc: ibex
workloads: [mldsa65-keygen, mldsa65-sign, mldsa65-verify]
space: {memory: shared, shared_ports: [1, 2, 4], unroll: 1, pipelining: true, clock_ns: 10}
kernels:
  keccak: {}
  mldsa_ntt: {}
  mldsa_intt: {}
