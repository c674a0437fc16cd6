#include "mldsa.h"

#include <string.h>

#include "../../mldsa_ntt/mldsa_ntt.h"
#include "../common/sha3.h"
#include "poly.h"

#define SEED MLDSA_SEED_BYTES
#define HASH_BYTES 64
#define T0_TOP (1 << (DROPPED_BITS - 1))
#define W1_BYTES (K * N / 2)

// A secret key is rho, the signing seed, the public key's hash, then s1, s2 and t0.
#define SK_HASH (2 * SEED)
#define SK_POLYS (SK_HASH + HASH_BYTES)
#define HINTS (MLDSA_SIGNATURE_BYTES - OMEGA - K)

typedef struct {
  Poly matrix[K][L], s1[L], s2[K], t0[K];  // all transformed
  uint8_t mu[HASH_BYTES], seed[HASH_BYTES];
} Signer;

static _Alignas(64) int32_t mldsa_twiddles[N];

void mldsa_init(void) { mldsa_zetas(mldsa_twiddles); }

static void transform(Poly* polys, int count) {
  for (int i = 0; i < count; i++) mldsa_ntt(polys[i].at, mldsa_twiddles);
}

// The polynomial whose transform is the sum of a[j] * b[j]. The sum stays below 126 q^2, so it reduces to
// below q.
INLINE void inner_product(Poly* out, const Poly* a, const Poly* b, int count) {
  for (int i = 0; i < N; i++) {
    int64_t sum = 0;
    for (int j = 0; j < count; j++) sum += (int64_t)a[j].at[i] * b[j].at[i];
    out->at[i] = mldsa_montgomery(sum);
  }
  mldsa_intt(out->at, mldsa_twiddles);
}

// Splits r in [0, q) as 2 gamma2 high + low, with |low| <= gamma2 (algorithm 36).
INLINE int32_t decompose(int32_t* low, int32_t r) {
  int32_t high = (((r + 127) >> 7) * 1025 + (1 << 21)) >> 22 & 15;  // 1025 / 2^22 is nearly 128 / (2 gamma2)
  *low = r - high * 2 * GAMMA2;
  *low -= ((MLDSA_Q - 1) / 2 - *low) >> 31 & MLDSA_Q;
  return high;
}

INLINE bool reaches(int32_t x, int32_t bound) {
  return (uint32_t)(x + bound - 1) > (uint32_t)(2 * bound - 2);
}

static void hash_two(uint8_t* out, size_t out_length, const uint8_t first[HASH_BYTES], const uint8_t* second,
                     size_t length) {
  Sponge sponge;
  shake256_init(&sponge);
  sponge_absorb(&sponge, first, HASH_BYTES);
  sponge_absorb(&sponge, second, length);
  sponge_squeeze(&sponge, out, out_length);
}

void mldsa_keygen(uint8_t pk[MLDSA_PUBLIC_BYTES], uint8_t sk[MLDSA_SECRET_BYTES], const uint8_t seed[SEED]) {
  uint8_t input[SEED + 2] = {[SEED] = K, L}, seeds[2 * SEED + HASH_BYTES];
  memcpy(input, seed, SEED);
  shake256(seeds, sizeof seeds, input, sizeof input);
  memcpy(pk, seeds, SEED);
  memcpy(sk, seeds, SEED);
  memcpy(sk + SEED, seeds + SEED + HASH_BYTES, SEED);

  Poly s[L + K], row[L], t;
  uint8_t* next = sk + SK_POLYS;
  for (int j = 0; j < L + K; j++) {
    sample_secret(&s[j], seeds + SEED, j);
    next = pack_below(next, &s[j], ETA, 4);
  }
  transform(s, L);
  BitWriter t1 = {.next = pk + SEED};
  for (int k = 0; k < K; k++) {
    sample_matrix_row(row, pk, k);
    inner_product(&t, row, s, L);
    for (int i = 0; i < N; i++) {
      int32_t whole = mldsa_freeze(t.at[i] + s[L + k].at[i]), high = (whole + T0_TOP - 1) >> DROPPED_BITS;
      put_low_first(&t1, high, 10);
      t.at[i] = whole - (high << DROPPED_BITS);
    }
    next = pack_below(next, &t, T0_TOP, DROPPED_BITS);
  }
  shake256(sk + SK_HASH, HASH_BYTES, pk, MLDSA_PUBLIC_BYTES);
}

// Adds sign * c * secret to `sum`, and returns whether that stays below the bound.
INLINE bool add_product(Poly* sum, int32_t sign, const Poly* c, const Poly* secret, int32_t bound) {
  Poly product;
  bool too_large = false;
  inner_product(&product, c, secret, 1);
  for (int i = 0; i < N; i++) too_large |= reaches(sum->at[i] += sign * mldsa_reduce(product.at[i]), bound);
  return !too_large;
}

static bool attempt(uint8_t* signature, const Signer* signer, int number) {
  Poly y[L], transformed[L], low[K], c;
  uint8_t w1[W1_BYTES];
  for (int j = 0; j < L; j++) sample_mask(&y[j], signer->seed, number * L + j);
  memcpy(transformed, y, sizeof y);
  transform(transformed, L);
  for (int k = 0; k < K; k++) {
    int32_t* w = low[k].at;
    inner_product(&low[k], signer->matrix[k], transformed, L);
    for (int i = 0; i < N; i += 2)
      w1[(k * N + i) / 2] =
          decompose(&w[i], mldsa_freeze(w[i])) | decompose(&w[i + 1], mldsa_freeze(w[i + 1])) << 4;
  }
  hash_two(signature, CHALLENGE_BYTES, signer->mu, w1, sizeof w1);
  sample_challenge(&c, signature);
  transform(&c, 1);

  // The test that fails most often comes first.
  for (int k = 0; k < K; k++)
    if (!add_product(&low[k], -1, &c, &signer->s2[k], GAMMA2 - BETA)) return false;
  for (int j = 0; j < L; j++)
    if (!add_product(&y[j], 1, &c, &signer->s1[j], GAMMA1 - BETA)) return false;

  uint8_t* hints = signature + HINTS;
  memset(hints, 0, OMEGA);
  for (int k = 0, count = 0; k < K; k++) {
    Poly shift = {{0}};
    if (!add_product(&shift, 1, &c, &signer->t0[k], GAMMA2)) return false;
    for (int i = 0; i < N; i++) {
      int32_t moved = low[k].at[i] + shift.at[i], high = w1[(k * N + i) / 2] >> i % 2 * 4 & 15;
      if (!reaches(moved, GAMMA2) || moved == GAMMA2 || (moved == -GAMMA2 && high == 0)) continue;
      if (count == OMEGA) return false;
      hints[count++] = i;
    }
    hints[OMEGA + k] = count;
  }
  uint8_t* next = signature + CHALLENGE_BYTES;
  for (int j = 0; j < L; j++) next = pack_below(next, &y[j], GAMMA1, 20);
  return true;
}

int mldsa_sign(uint8_t signature[MLDSA_SIGNATURE_BYTES], const uint8_t sk[MLDSA_SECRET_BYTES],
               const uint8_t* message, size_t length, const uint8_t random[SEED]) {
  Signer signer;
  const uint8_t* next = sk + SK_POLYS;
  for (int j = 0; j < L; j++) next = unpack_below(&signer.s1[j], next, ETA, 4);
  for (int k = 0; k < K; k++) next = unpack_below(&signer.s2[k], next, ETA, 4);
  for (int k = 0; k < K; k++) next = unpack_below(&signer.t0[k], next, T0_TOP, DROPPED_BITS);
  transform(signer.s1, L);
  transform(signer.s2, K);
  transform(signer.t0, K);
  for (int k = 0; k < K; k++) sample_matrix_row(signer.matrix[k], sk, k);

  uint8_t seeds[2 * SEED];
  memcpy(seeds, sk + SEED, SEED);
  memcpy(seeds + SEED, random, SEED);
  hash_two(signer.mu, HASH_BYTES, sk + SK_HASH, message, length);
  hash_two(signer.seed, HASH_BYTES, seeds, signer.mu, HASH_BYTES);
  int attempts = 0;
  while (!attempt(signature, &signer, attempts++)) continue;
  return attempts;
}

// Only one encoding of a set of hints is accepted: ascending places, then zeros.
static bool unpack_hints(bool hinted[K][N], const uint8_t* hints) {
  int count = 0;
  for (int k = 0; k < K; k++) {
    int first = count, end = hints[OMEGA + k];
    if (end < first || end > OMEGA) return false;
    for (; count < end; count++) {
      if (count > first && hints[count] <= hints[count - 1]) return false;
      hinted[k][hints[count]] = true;
    }
  }
  for (; count < OMEGA; count++)
    if (hints[count]) return false;
  return true;
}

bool mldsa_verify(const uint8_t signature[MLDSA_SIGNATURE_BYTES], const uint8_t pk[MLDSA_PUBLIC_BYTES],
                  const uint8_t* message, size_t length) {
  bool hinted[K][N] = {{false}};
  if (!unpack_hints(hinted, signature + HINTS)) return false;
  // A z - c t1 2^d is one inner product, with c and -t1 2^d as the last terms.
  Poly z[L + 1], row[L + 1], w;
  const uint8_t* next = signature + CHALLENGE_BYTES;
  for (int j = 0; j < L; j++) {
    next = unpack_below(&z[j], next, GAMMA1, 20);
    for (int i = 0; i < N; i++)
      if (reaches(z[j].at[i], GAMMA1 - BETA)) return false;
  }
  sample_challenge(&z[L], signature);
  transform(z, L + 1);

  uint8_t w1[W1_BYTES], pk_hash[HASH_BYTES], mu[HASH_BYTES], challenge[CHALLENGE_BYTES];
  BitReader t1 = {.next = pk + SEED};
  BitWriter writer = {.next = w1};
  for (int k = 0; k < K; k++) {
    sample_matrix_row(row, pk, k);
    for (int i = 0; i < N; i++) row[L].at[i] = -(int32_t)(get_low_first(&t1, 10) << DROPPED_BITS);
    transform(&row[L], 1);
    inner_product(&w, row, z, L + 1);
    for (int i = 0; i < N; i++) {
      int32_t low, high = decompose(&low, mldsa_freeze(w.at[i]));
      if (hinted[k][i]) high += low > 0 ? 1 : -1;
      put_low_first(&writer, high & 15, 4);
    }
  }
  shake256(pk_hash, sizeof pk_hash, pk, MLDSA_PUBLIC_BYTES);
  hash_two(mu, sizeof mu, pk_hash, message, length);
  hash_two(challenge, sizeof challenge, mu, w1, sizeof w1);
  return memcmp(challenge, signature, sizeof challenge) == 0;
}
