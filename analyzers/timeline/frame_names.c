#include "analyzers/timeline/frame_names.h"

#include "model/stack_tree.h"

// PyTorch strips the folders on sys.path from a file's name, so libraries can be told only by their names.
static const char LIBRARIES[] =
    " torch torchvision torchaudio torchdata torchmetrics torchrec torchao torchtext functorch triton "
    "transformers"
    " diffusers accelerate peft timm tokenizers safetensors huggingface_hub lightning pytorch_lightning"
    " lightning_fabric lightning_utilities deepspeed megatron apex xformers flash_attn transformer_engine "
    "bitsandbytes"
    " vllm sglang ray numpy scipy pandas sklearn sympy einops PIL cv2 tqdm hydra omegaconf wandb tensorboard"
    " typing_extensions _pytest pluggy IPython ipykernel tornado traitlets zmq"
    " abc argparse ast asyncio bisect codecs collections concurrent contextlib copy copyreg ctypes "
    "dataclasses"
    " dis encodings enum fnmatch functools genericpath gzip heapq importlib inspect json linecache logging"
    " multiprocessing os pathlib pickle posixpath queue random re runpy selectors shutil signal socket "
    "subprocess"
    " tempfile threading tokenize traceback types typing unittest uuid warnings weakref _weakrefset"
    " _collections_abc ";

// The "(12)" of "file.py(12): function", or NULL.
static const char *find_line_number(Slice name, const char **end) {
  const char *close = slice_find(name, "): "), *open = close;
  while (open && open > name.begin && is_digit(open[-1]))
    open--;
  if (!open || open == close || open == name.begin || open[-1] != '(')
    return NULL;
  *end = close + 1;
  return open - 1;
}

bool frame_is_users(const char *name) {
  const char *end;
  if (!find_line_number(slice_of(name), &end) || starts_with(name, "<frozen") || strstr(name, "-packages") ||
      strstr(name, "/lib/python"))
    return false;
  char word[64] = " ";
  size_t length = strcspn(name, "/\\.(");
  if (length + 3 > sizeof word)
    return true;
  memcpy(word + 1, name, length);
  word[length + 1] = ' ';
  return !strstr(LIBRARIES, word);
}

const char *frame_clean_name(Slice name, bool drops_line_number, Buffer *out) {
  static const char ADDRESS[] = " at 0x";
  const char *line_end = NULL, *line = drops_line_number ? find_line_number(name, &line_end) : NULL;
  out->count = 0;
  for (const char *p = name.begin; p < name.end;) {
    if (p == line) {
      p = line_end;
    } else if (slice_starts_with((Slice){p, name.end}, ADDRESS)) {
      p += strlen(ADDRESS);
      p += strspn(p, "0123456789abcdefABCDEF");
    } else {
      add_frame_character(out, *p++);
    }
  }
  return buffer_text(out);
}
