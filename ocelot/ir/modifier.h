// The dotted words of an instruction other than its types. One spelling is one modifier, whatever
// it means to each opcode: `.lo` picks a half for mul and is a comparison for setp. Where two words
// of a kind have an order, as in `.row.col`, the second is a modifier of its own, marked by a
// prime.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace ocelot::ir {

// clang-format off
#define OCELOT_MODIFIERS(X)                                                                        \
  X(None, "")                                                                                      \
  /* State spaces. The last two are our own: see transforms/subkernels.h. */                       \
  X(Reg, "reg") X(Global, "global") X(Shared, "shared") X(Local, "local") X(Const, "const")        \
  X(Param, "param") X(Tex, "tex") X(Context, "context") X(Uniform, "uniform")                      \
  /* Rounding and precision. */                                                                    \
  X(Rn, "rn") X(Rz, "rz") X(Rm, "rm") X(Rp, "rp") X(Rna, "rna")                                    \
  X(Rni, "rni") X(Rzi, "rzi") X(Rmi, "rmi") X(Rpi, "rpi")                                          \
  X(Approx, "approx") X(Full, "full") X(Ftz, "ftz") X(Noftz, "noftz") X(Sat, "sat")                \
  /* Comparisons, and halves of a product. */                                                      \
  X(Eq, "eq") X(Ne, "ne") X(Lt, "lt") X(Le, "le") X(Gt, "gt") X(Ge, "ge")                          \
  X(Equ, "equ") X(Neu, "neu") X(Ltu, "ltu") X(Leu, "leu") X(Gtu, "gtu") X(Geu, "geu")              \
  X(Num, "num") X(Nan, "nan") X(Lo, "lo") X(Ls, "ls") X(Hi, "hi") X(Hs, "hs")                      \
  X(Wide, "wide") X(Cc, "cc")                                                                      \
  /* Ways to combine values. */                                                                    \
  X(And, "and") X(Or, "or") X(Xor, "xor") X(Add, "add") X(Min, "min") X(Max, "max")                \
  X(Inc, "inc") X(Dec, "dec") X(Exch, "exch") X(Cas, "cas") X(Popc, "popc")                        \
  /* Memory order and scope. */                                                                    \
  X(Weak, "weak") X(Volatile, "volatile") X(Relaxed, "relaxed") X(Acquire, "acquire")              \
  X(Release, "release") X(AcqRel, "acq_rel") X(Sc, "sc")                                           \
  X(Cta, "cta") X(Gpu, "gpu") X(Sys, "sys") X(Gl, "gl")                                            \
  X(Nc, "nc") X(V2, "v2") X(V4, "v4") X(To, "to")                                                  \
  /* Barriers and warps. */                                                                        \
  X(Sync, "sync") X(Arrive, "arrive") X(Red, "red") X(Aligned, "aligned") X(Uni, "uni")            \
  X(Up, "up") X(Down, "down") X(Bfly, "bfly") X(Idx, "idx")                                        \
  X(All, "all") X(Any, "any") X(Ballot, "ballot")                                                  \
  /* Barriers in memory, and asynchronous copies. */                                               \
  X(NoComplete, "noComplete") X(Parity, "parity") X(Noinc, "noinc") X(ExpectTx, "expect_tx")       \
  X(CompleteTx, "mbarrier::complete_tx::bytes") X(BulkGroup, "bulk_group") X(Read, "read")         \
  /* Matrices. `.quads` is our own: each aligned four lanes access adjacent addresses. */          \
  X(Row, "row") X(Col, "col") X(SecondRow, "row'") X(SecondCol, "col'") X(Trans, "trans")          \
  X(X1, "x1") X(X2, "x2") X(X4, "x4") X(Sp, "sp") X(SpOrdered, "sp::ordered_metadata")             \
  X(M8n8, "m8n8") X(M8n8k4, "m8n8k4") X(M8n8k16, "m8n8k16") X(M8n8k32, "m8n8k32")                  \
  X(M8n8k128, "m8n8k128") X(M16n8k4, "m16n8k4") X(M16n8k8, "m16n8k8") X(M16n8k16, "m16n8k16")      \
  X(M16n8k32, "m16n8k32") X(M16n8k64, "m16n8k64") X(M16n8k128, "m16n8k128")                        \
  X(M16n8k256, "m16n8k256") X(M16n16k8, "m16n16k8") X(M16n16k16, "m16n16k16")                      \
  X(M8n32k16, "m8n32k16") X(M32n8k16, "m32n8k16") X(Quads, "quads")                                \
  /* Video instructions, and cache policies. */                                                    \
  X(Po, "po") X(Shr7, "shr7") X(Shr15, "shr15")                                                    \
  X(L2EvictFirst, "L2::evict_first") X(L2EvictUnchanged, "L2::evict_unchanged")                    \
  X(SecondEvictFirst, "L2::evict_first'") X(SecondEvictUnchanged, "L2::evict_unchanged'")          \
  /* Floating-point variants, and the classes that testp knows. */                                 \
  X(Relu, "relu") X(Satfinite, "satfinite") X(PropagateNan, "NaN") X(Xorsign, "xorsign")           \
  X(Abs, "abs") X(Finite, "finite") X(Infinite, "infinite") X(Number, "number")                    \
  X(Notanumber, "notanumber") X(Normal, "normal") X(Subnormal, "subnormal")                        \
  /* Shifts, fields and permutations. */                                                           \
  X(Left, "l") X(Right, "r") X(Clamp, "clamp") X(Wrap, "wrap") X(Shiftamt, "shiftamt")             \
  X(F4e, "f4e") X(B4e, "b4e") X(Rc8, "rc8") X(Ecl, "ecl") X(Ecr, "ecr") X(Rc16, "rc16")            \
  /* Textures and surfaces. The red channel is `Right`. */                                         \
  X(Dim1, "1d") X(Dim2, "2d") X(Dim3, "3d") X(Layers1, "a1d") X(Layers2, "a2d") X(Cube, "cube")    \
  X(Cubes, "acube") X(Base, "base") X(Level, "level") X(Grad, "grad") X(Trap, "trap")              \
  X(Zero, "zero") X(A, "a") X(B, "b") X(G, "g") X(P, "p")                                          \
  X(Width, "width") X(Height, "height") X(Depth, "depth") X(ArraySize, "array_size")               \
  X(ChannelDataType, "channel_data_type") X(ChannelOrder, "channel_order")                         \
  X(NormalizedCoords, "normalized_coords") X(ForceUnnormalized, "force_unnormalized_coords")       \
  X(NumMipmapLevels, "num_mipmap_levels") X(NumSamples, "num_samples")                             \
  X(FilterMode, "filter_mode") X(MemoryLayout, "memory_layout")                                    \
  X(AddrMode0, "addr_mode_0") X(AddrMode1, "addr_mode_1") X(AddrMode2, "addr_mode_2")              \
  /* Caches. */                                                                                    \
  X(Ca, "ca") X(Cg, "cg") X(Cs, "cs") X(Lu, "lu") X(Cv, "cv") X(Wb, "wb") X(Wt, "wt")              \
  X(L1, "L1") X(L1EvictNormal, "L1::evict_normal") X(L1EvictUnchanged, "L1::evict_unchanged")      \
  X(L1EvictFirst, "L1::evict_first") X(L1EvictLast, "L1::evict_last")                              \
  X(L1NoAllocate, "L1::no_allocate") X(L2, "L2") X(L2EvictNormal, "L2::evict_normal")              \
  X(L2EvictLast, "L2::evict_last") X(L2CacheHint, "L2::cache_hint") X(L2Fetch64, "L2::64B")        \
  X(L2Fetch128, "L2::128B") X(L2Fetch256, "L2::256B")                                              \
  X(Mmio, "mmio") X(Mask, "mask")
// clang-format on

enum class Mod : std::uint8_t {
#define OCELOT_MODIFIER_NAME(name, spelling) name,
  OCELOT_MODIFIERS(OCELOT_MODIFIER_NAME)
#undef OCELOT_MODIFIER_NAME
};

inline constexpr std::string_view kModifierSpellings[] = {
#define OCELOT_MODIFIER_SPELLING(name, spelling) spelling,
    OCELOT_MODIFIERS(OCELOT_MODIFIER_SPELLING)
#undef OCELOT_MODIFIER_SPELLING
};

constexpr std::string_view spelling(Mod modifier) {
  return kModifierSpellings[static_cast<std::size_t>(modifier)];
}

static_assert(std::size(kModifierSpellings) <= 256, "Mod is a byte");

// A set of modifiers. Mod::None is never a member, so adding it changes nothing.
class Modifiers {
 public:
  constexpr Modifiers() = default;
  constexpr Modifiers(Mod modifier) {
    if (modifier != Mod::None) words_[index(modifier) / 64] = bit(modifier);
  }
  constexpr Modifiers(std::initializer_list<Mod> modifiers) {
    for (const Mod modifier : modifiers) *this = *this | Modifiers(modifier);
  }

  constexpr bool has(Mod modifier) const {
    return (words_[index(modifier) / 64] & bit(modifier)) != 0;
  }
  constexpr bool empty() const { return *this == Modifiers(); }
  constexpr unsigned vectorLength() const { return has(Mod::V4) ? 4 : has(Mod::V2) ? 2 : 1; }

  // The first member in the order of Mod, or Mod::None.
  constexpr Mod first() const {
    for (std::size_t i = 0; i < kWords; ++i)
      if (words_[i] != 0) return static_cast<Mod>(64 * i + std::countr_zero(words_[i]));
    return Mod::None;
  }

  friend constexpr Modifiers operator|(Modifiers a, Modifiers b) {
    for (std::size_t i = 0; i < kWords; ++i) a.words_[i] |= b.words_[i];
    return a;
  }
  friend constexpr Modifiers operator-(Modifiers a, Modifiers b) {
    for (std::size_t i = 0; i < kWords; ++i) a.words_[i] &= ~b.words_[i];
    return a;
  }
  friend constexpr Modifiers operator&(Modifiers a, Modifiers b) { return a - (a - b); }
  constexpr auto operator<=>(const Modifiers&) const = default;

 private:
  static constexpr std::size_t kWords = (std::size(kModifierSpellings) + 63) / 64;
  static constexpr std::size_t index(Mod modifier) { return static_cast<std::size_t>(modifier); }
  static constexpr std::uint64_t bit(Mod modifier) {
    return std::uint64_t{1} << index(modifier) % 64;
  }

  std::array<std::uint64_t, kWords> words_{};
};

inline std::vector<Mod> membersOf(Modifiers set) {
  std::vector<Mod> members;
  for (; !set.empty(); set = set - members.back()) members.push_back(set.first());
  return members;
}

inline constexpr Modifiers kSpaces = {Mod::Reg,   Mod::Global,  Mod::Shared,
                                      Mod::Local, Mod::Const,   Mod::Param,
                                      Mod::Tex,   Mod::Context, Mod::Uniform};
inline constexpr Modifiers kRoundings = {Mod::Rn,  Mod::Rz,  Mod::Rm,  Mod::Rp, Mod::Rna,
                                         Mod::Rni, Mod::Rzi, Mod::Rmi, Mod::Rpi};
inline constexpr Modifiers kComparisons = {
    Mod::Eq,  Mod::Ne,  Mod::Lt,  Mod::Le,  Mod::Gt,  Mod::Ge, Mod::Equ, Mod::Neu, Mod::Ltu,
    Mod::Leu, Mod::Gtu, Mod::Geu, Mod::Num, Mod::Nan, Mod::Lo, Mod::Ls,  Mod::Hi,  Mod::Hs};
inline constexpr Modifiers kCombiners = {Mod::And,  Mod::Or,  Mod::Xor, Mod::Add,
                                         Mod::Min,  Mod::Max, Mod::Inc, Mod::Dec,
                                         Mod::Exch, Mod::Cas, Mod::Popc};
// Every order stronger than `.weak`.
inline constexpr Modifiers kOrders = {Mod::Volatile, Mod::Relaxed, Mod::Acquire,
                                      Mod::Release,  Mod::AcqRel,  Mod::Sc};
inline constexpr Modifiers kScopes = {Mod::Cta, Mod::Gpu, Mod::Sys};
// A shape's spelling gives the sizes of a product: `m` by `k` times `k` by `n`.
inline constexpr Modifiers kMatrixShapes = {
    Mod::M8n8k4,    Mod::M8n8k16,  Mod::M8n8k32,   Mod::M8n8k128, Mod::M16n8k4,
    Mod::M16n8k8,   Mod::M16n8k16, Mod::M16n8k32,  Mod::M16n8k64, Mod::M16n8k128,
    Mod::M16n8k256, Mod::M16n16k8, Mod::M16n16k16, Mod::M8n32k16, Mod::M32n8k16};
// Advice to the caches, which changes no result. `.L2::cache_hint` brings a last source, the
// policy.
inline constexpr Modifiers kCacheHints = {Mod::Ca,
                                          Mod::Cg,
                                          Mod::Cs,
                                          Mod::Lu,
                                          Mod::Cv,
                                          Mod::Wb,
                                          Mod::Wt,
                                          Mod::L1EvictNormal,
                                          Mod::L1EvictUnchanged,
                                          Mod::L1EvictFirst,
                                          Mod::L1EvictLast,
                                          Mod::L1NoAllocate,
                                          Mod::L2EvictNormal,
                                          Mod::L2EvictLast,
                                          Mod::L2CacheHint,
                                          Mod::L2Fetch64,
                                          Mod::L2Fetch128,
                                          Mod::L2Fetch256};

}  // namespace ocelot::ir
