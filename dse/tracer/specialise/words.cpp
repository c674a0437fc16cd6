#include "tracer/specialise/words.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>

#include <set>

namespace pqdse::tracer {

unsigned words_touched(const Transfer& transfer, unsigned word_bytes) {
  const uint64_t furthest = transfer.low_bits.getMaxValue().getZExtValue() % word_bytes;
  return llvm::divideCeil(furthest + transfer.bytes, word_bytes);
}

bool fits_words(const Transfer& transfer, unsigned word_bytes) {
  return words_touched(transfer, word_bytes) * word_bytes == transfer.bytes;
}

bool WordFitter::starts_a_word(const llvm::Value* address, unsigned word_bytes) const {
  const std::optional<llvm::KnownBits> low = origins_.of(address).low_bits;
  return !low || low->getMaxValue().getZExtValue() % word_bytes == 0;
}

bool WordFitter::can_fit(llvm::Value* address, unsigned word_bytes) const {
  std::set<const llvm::Value*> seen = {address};
  for (std::vector<const llvm::Value*> pending = {address}; !pending.empty();) {
    const llvm::Value* next = pending.back();
    pending.pop_back();
    if (starts_a_word(next, word_bytes)) continue;
    if (!llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(next)) return false;
    for (const llvm::Value* operand : llvm::cast<llvm::User>(next)->operands()) {
      if (operand->getType()->isPointerTy() && seen.insert(operand).second) pending.push_back(operand);
    }
  }
  return true;
}

WordFitter::Split WordFitter::split(llvm::Value* address, unsigned word_bytes) {
  if (const auto known = splits_.find(address); known != splits_.end()) return known->second;
  llvm::IRBuilder<> builder(address->getContext());
  if (starts_a_word(address, word_bytes)) return {address, builder.getInt64(0)};
  builder.SetInsertPoint(llvm::cast<llvm::Instruction>(address));
  if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(address)) {
    const Split from = split(step->getPointerOperand(), word_bytes);
    llvm::Value* further = llvm::emitGEPOffset(&builder, step->getDataLayout(), step);
    return splits_[address] = {from.base, builder.CreateAdd(from.offset, further)};
  }
  if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(address)) {
    const Split yes = split(choice->getTrueValue(), word_bytes),
                no = split(choice->getFalseValue(), word_bytes);
    return splits_[address] = {builder.CreateSelect(choice->getCondition(), yes.base, no.base),
                               builder.CreateSelect(choice->getCondition(), yes.offset, no.offset)};
  }
  auto* phi = llvm::cast<llvm::PHINode>(address);
  llvm::PHINode* base = builder.CreatePHI(phi->getType(), phi->getNumIncomingValues());
  llvm::PHINode* offset = builder.CreatePHI(builder.getInt64Ty(), phi->getNumIncomingValues());
  splits_[address] = {base, offset};
  for (const llvm::Use& way : phi->incoming_values()) {
    const Split from = split(way, word_bytes);
    base->addIncoming(from.base, phi->getIncomingBlock(way));
    offset->addIncoming(from.offset, phi->getIncomingBlock(way));
  }
  return {base, offset};
}

void WordFitter::fit(llvm::Instruction& access, const Transfer& transfer, unsigned word_bytes) {
  const Split at = split(llvm::getLoadStorePointerOperand(&access), word_bytes);
  llvm::IRBuilder<> builder(&access);
  const unsigned count = words_touched(transfer, word_bytes), word_bits = 8 * word_bytes;
  const uint64_t least = transfer.low_bits.getMinValue().getZExtValue() % word_bytes;
  const bool is_fixed = least == transfer.low_bits.getMaxValue().getZExtValue() % word_bytes;
  llvm::Type* word = builder.getIntNTy(word_bits);
  llvm::Type* span = builder.getIntNTy(count * word_bits);
  llvm::Value* skipped = is_fixed ? builder.getInt64(least) : builder.CreateAnd(at.offset, word_bytes - 1);
  llvm::Value* shift = builder.CreateZExtOrTrunc(builder.CreateShl(skipped, 3), span);
  const auto address_of_word = [&](unsigned index) {
    // The last may be the one before it again, so that nothing is touched beyond the access itself.
    const unsigned ahead = index > 0 && index + 1 == count ? transfer.bytes - 1 : index * word_bytes;
    llvm::Value* inside = builder.CreateAdd(at.offset, builder.getInt64(ahead));
    return builder.CreatePtrAdd(at.base, builder.CreateAnd(inside, -uint64_t{word_bytes}));
  };
  const auto load = [&](llvm::Value* address) {
    return builder.CreateAlignedLoad(word, address, llvm::Align(word_bytes));
  };
  if (transfer.stores) {
    llvm::Value* data = builder.CreateShl(builder.CreateZExt(access.getOperand(0), span), shift);
    llvm::Value* kept = builder.CreateNot(builder.CreateShl(
        builder.getInt(llvm::APInt::getLowBitsSet(count * word_bits, 8 * transfer.bytes)), shift));
    for (unsigned index = 0; index < count; index++) {
      const auto part = [&](llvm::Value* all) {
        return builder.CreateTrunc(builder.CreateLShr(all, index * word_bits), word);
      };
      llvm::Value* address = address_of_word(index);
      llvm::Value* old = builder.CreateAnd(load(address), part(kept));
      builder.CreateAlignedStore(builder.CreateOr(old, part(data)), address, llvm::Align(word_bytes));
    }
  } else {
    llvm::Value* all = llvm::Constant::getNullValue(span);
    for (unsigned index = 0; index < count; index++) {
      llvm::Value* next = builder.CreateZExt(load(address_of_word(index)), span);
      all = builder.CreateOr(builder.CreateShl(next, index * word_bits), all);
    }
    access.replaceAllUsesWith(builder.CreateTrunc(builder.CreateLShr(all, shift), access.getType()));
  }
  access.eraseFromParent();
}

}  // namespace pqdse::tracer
