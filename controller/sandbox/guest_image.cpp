#include "controller/sandbox/guest_image.hpp"

#include "controller/sandbox/archive.hpp"
#include "controller/sandbox/images.hpp"

namespace railyard {
namespace {

constexpr const char* init_script =
#include "init.inc"
    ;

}  // namespace

Fd build_initramfs(const GuestContents& contents) {
  Fd image = make_memory_file();
  ArchiveWriter writer(image.get(), ArchiveWriter::Format::cpio);
  writer.add_script("init", init_script);
  writer.add_tree(node_tree());
  writer.add_tree(guest_kernel() / "tree");
  for (const auto& tree : contents.trees) {
    writer.add_tree(tree);
  }
  for (const auto& program : contents.programs) {
    writer.add_program(program);
  }
  for (const auto& [name, source] : contents.files) {
    writer.add_file(name, source);
  }
  for (const char* name : {"railyard-agent", "railyard-asic", "railyard-trafficgen"}) {
    writer.add_program(sibling_program(name));
  }
  writer.finish();
  return image;
}

}  // namespace railyard
