#include "server/worker/graph_texts.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

namespace gpuwire::worker {
namespace {

constexpr size_t kMostBytes = size_t{32} << 20;

struct Texts {
  std::mutex mutex;
  std::deque<std::pair<std::string, GraphText>>
      entries;  // With the client's form. The oldest first.
  size_t bytes = 0;
};

Texts& Kept() {
  static auto& texts = *new Texts;
  return texts;
}

std::string_view WithoutEnd(std::string_view text) {
  return text.substr(0, text.find_last_not_of('\0') + 1);
}

// They are in Base64, in which an A is zeros.
std::string WithoutParameters(std::string text) {
  constexpr std::string_view kKey = R"("rawData":")";
  for (size_t at = text.find(kKey); at != std::string::npos; at = text.find(kKey, at)) {
    for (at += kKey.size(); at < text.size() && text[at] != '"' && text[at] != '='; ++at)
      text[at] = 'A';
  }
  return text;
}

}  // namespace

std::string KeepGraphText(GraphText original) {
  std::string given = WithoutParameters(original.text);
  Texts& kept = Kept();
  const std::scoped_lock lock(kept.mutex);
  kept.bytes += given.size();
  kept.entries.emplace_back(given, std::move(original));
  for (; kept.bytes > kMostBytes; kept.entries.pop_front())
    kept.bytes -= kept.entries.front().first.size();
  return given;
}

std::optional<GraphText> FindGraphText(int attribute, std::string_view given) {
  Texts& kept = Kept();
  const std::scoped_lock lock(kept.mutex);
  for (const auto& [form, original] : kept.entries) {
    if (original.attribute == attribute && WithoutEnd(form) == WithoutEnd(given)) return original;
  }
  return std::nullopt;
}

}  // namespace gpuwire::worker
