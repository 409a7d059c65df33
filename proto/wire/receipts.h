// What both ends of a resumable stream have in common. See Receipt in session.proto.

#ifndef GPUWIRE_PROTO_WIRE_RECEIPTS_H_
#define GPUWIRE_PROTO_WIRE_RECEIPTS_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "gpuwire/v1/session.pb.h"

namespace gpuwire::wire {

// On a Transfer stream that can be resumed: its number in the session, from 1 to kMostStripes.
inline constexpr char kStripeKey[] = "gpuwire-stripe";
inline constexpr int kMostStripes = 8;

// What a message costs whoever keeps it.
inline constexpr uint64_t CostOf(uint64_t size) { return size + 128; }
// A receipt is due once this much has arrived since the last.
inline constexpr uint64_t kReceiptCost = 64 << 10;

// The field has the same number in all four messages, so these serve each of them.
inline bool IsReceipt(std::string_view start) {
  constexpr char kTag = (v1::TransferResponse::kReceiptFieldNumber << 3) | 2;
  return start.starts_with(kTag);
}

inline std::string EncodeReceipt(const v1::Receipt& receipt) {
  v1::TransferResponse message;
  *message.mutable_receipt() = receipt;
  return message.SerializeAsString();
}

inline std::optional<v1::Receipt> DecodeReceipt(std::string_view bytes) {
  v1::TransferResponse message;
  if (!message.ParseFromString(bytes) || !message.has_receipt()) return std::nullopt;
  return message.receipt();
}

// The messages that one end has sent and that no receipt covers yet. They count from 0.
template <typename Message>
class Unconfirmed {
 public:
  uint64_t first() const { return first_; }
  uint64_t end() const { return first_ + messages_.size(); }
  Message& operator[](uint64_t number) { return messages_[number - first_]; }

  void Add(Message message) { messages_.push_back(std::move(message)); }

  // Hands each message below `received` to `drop`. False if that many were never sent.
  template <typename Drop>
  bool Confirm(uint64_t received, const Drop& drop) {
    if (received > end()) return false;
    for (; first_ < received; ++first_) {
      drop(messages_.front());
      messages_.pop_front();
    }
    return true;
  }

 private:
  uint64_t first_ = 0;
  std::deque<Message> messages_;
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_RECEIPTS_H_
