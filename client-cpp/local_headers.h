// Which of the client's files a compilation on the server may have.

#ifndef GPUWIRE_CLIENT_CPP_LOCAL_HEADERS_H_
#define GPUWIRE_CLIENT_CPP_LOCAL_HEADERS_H_

#include <algorithm>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpuwire::client {

// The server names the files, so it gets only what the program has pointed to: any file under an -I
// folder, and those with the extension of a source under the source's folder or the current one.
// Paths are compared as they are written, so a relative folder admits no absolute path.
class LocalHeaders {
 public:
  LocalHeaders(const std::filesystem::path& source, std::span<const char* const> options)
      : source_folder_(source.parent_path()) {
    for (size_t i = 0; i < options.size(); ++i) {
      const std::string_view option = Skip(options[i], " ");
      for (const std::string_view flag : {"-I", "--include-path"}) {
        if (!option.starts_with(flag)) continue;
        const bool apart = option == flag && i + 1 < options.size();
        const std::string_view folder =
            apart ? options[++i] : Skip(option.substr(flag.size()), " =");
        if (!folder.empty()) folders_.emplace_back(folder);
      }
    }
  }

  bool Allows(const std::filesystem::path& file) const {
    constexpr std::string_view kExtensions[] = {".h",   ".hh",  ".hpp", ".hxx", ".cuh",
                                                ".cu",  ".c",   ".cc",  ".cpp", ".inc",
                                                ".inl", ".ipp", ".tcc", ".def"};
    const auto holds = [&](const std::filesystem::path& folder) {
      const auto rest =
          file.lexically_normal().lexically_relative((folder / ".").lexically_normal());
      return !rest.empty() && *rest.begin() != "..";
    };
    return std::ranges::any_of(folders_, holds) ||
           (std::ranges::count(kExtensions, file.extension().native()) != 0 &&
            (holds(source_folder_) || holds(".")));
  }

 private:
  static std::string_view Skip(std::string_view text, const char* letters) {
    return text.substr(std::min(text.find_first_not_of(letters), text.size()));
  }

  std::filesystem::path source_folder_;
  std::vector<std::filesystem::path> folders_;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_LOCAL_HEADERS_H_
