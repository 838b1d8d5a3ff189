#include "workloads/engine/module.h"

void *module_new(Engine *engine, Module *parent, const char *name, const char *class_name, size_t size,
                 Tensor *(*forward)(Module *self, Tensor *x)) {
  uint32_t class_id = pool_intern_text(&engine->module_classes, class_name);
  vec_extend(&engine->module_counts, class_id + 1, 0);
  Module *module = memory_zeroed(1, size);
  *module = (Module){.engine = engine,
                     .class_name = class_name,
                     .name = name,
                     .number = engine->module_counts.items[class_id]++,
                     .is_training = true,
                     .forward = forward,
                     .parent = parent};
  if (parent)
    vec_push(&parent->children, module);
  return module;
}

Tensor *module_add_parameter(Module *module, const char *name, Tensor *tensor) {
  tensor->requires_grad = tensor->is_parameter = true;
  vec_push(&module->parameters, (NamedTensor){name, tensor_retain(tensor)});
  return tensor;
}

void module_free(Module *module) {
  if (!module)
    return;
  vec_each (child, &module->children)
    module_free(*child);
  vec_each (parameter, &module->parameters)
    tensor_release(parameter->tensor);
  vec_free(&module->children);
  vec_free(&module->parameters);
  free(module);
}

void module_set_training(Module *module, bool is_training) {
  module->is_training = is_training;
  vec_each (child, &module->children)
    module_set_training(*child, is_training);
}

void module_path(const Module *module, Buffer *out) {
  if (!module->parent)
    return;
  module_path(module->parent, out);
  buffer_printf(out, "%s%s", module->parent->parent ? "." : "", module->name);
}

static void print_at(const Module *module, size_t indent, Buffer *out) {
  buffer_printf(out, "%s(", module->class_name);
  vec_each (parameter, &module->parameters)
    buffer_printf(out, "%s%s=%s", parameter == module->parameters.items ? "" : ", ", parameter->name,
                  shape_text(parameter->tensor->shape));
  vec_each (child, &module->children) {
    buffer_printf(out, "\n%*s(%s): ", (int)indent + 2, "", (*child)->name);
    print_at(*child, indent + 2, out);
  }
  buffer_printf(out, "%s%*s)", module->children.count ? "\n" : "", module->children.count ? (int)indent : 0,
                "");
}

void module_print(const Module *module, Buffer *out) {
  print_at(module, 0, out);
  buffer_add(out, "\n");
}

void weights_add(Weights *weights, const char *name, Tensor *tensor) {
  vec_push(&weights->list, (NamedTensor){arena_text(&weights->names, name), tensor_retain(tensor)});
}

static void collect(const Module *module, Weights *weights) {
  vec_each (parameter, &module->parameters) {
    Buffer path = {0};
    module_path(module, &path);
    buffer_printf(&path, "%s%s", path.count ? "." : "", parameter->name);
    weights_add(weights, buffer_text(&path), parameter->tensor);
    vec_free(&path);
  }
  vec_each (child, &module->children)
    collect(*child, weights);
}

Weights module_weights(const Module *module) {
  Weights weights = {0};
  collect(module, &weights);
  return weights;
}

Tensor *weights_find(const Weights *weights, const char *name) {
  vec_each (weight, &weights->list)
    if (strcmp(weight->name, name) == 0)
      return weight->tensor;
  return NULL;
}

void weights_free(Weights *weights) {
  vec_each (weight, &weights->list)
    tensor_release(weight->tensor);
  vec_free(&weights->list);
  arena_free(&weights->names);
}

Scope module_scope_begin(const Module *module) {
  Engine *engine = module->engine;
  if (engine->observer)
    engine->observer->scope_changed(engine->observer, NULL, module);
  return (Scope){engine, traceprof_begin_module(module->class_name), module->number};
}

Tensor *module_call(const TraceprofSite *site, Module *module, Tensor *x) {
  TraceprofSpan line = traceprof_begin_line(site);
  Scope scope = module_scope_begin(module);
  size_t mark = temporaries_begin(module->engine);
  Tensor *y = module->forward(module, x);
  temporaries_end(module->engine, mark, &y, 1);
  scope_end(&scope);
  traceprof_end_line(&line);
  return y;
}
