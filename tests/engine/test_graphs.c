// Traced, optimized, reloaded and replayed graphs give the eager results.
#include "model/graph_print.h"
#include "parsers/graph/graph_text.h"
#include "tests/engine/fixture.h"
#include "workloads/engine/jit/optimize.h"
#include "workloads/engine/jit/tracer.h"

static const struct {
  const Workload *workload;
  const char *settings, *fused_kind;
} MODELS[] = {
    {&SIMPLENET, "train.batch_size=6", "fused::linear_relu"},
    {&LENET, "train.batch_size=6 data.size=20", "fused::linear_relu"},
    {&TRANSFORMER,
     "train.batch_size=6 net.width=16 net.heads=2 net.hidden=24 net.seq_length=5 net.variant=before",
     "fused::add_layer_norm"},
    {&TRANSFORMER, "train.batch_size=6 net.width=16 net.heads=2 net.hidden=24 net.seq_length=5",
     "fused::add_layer_norm"}};

static const char *text_of_graph(const Graph *graph) {
  Buffer text = {0};
  graph_print(&text, graph);
  return keep((char *)buffer_text(&text));
}

static void expect_eager_results(const TracedModel *traced, Module *model, Shape shape, const char *what) {
  NO_GRAD(model->engine);
  Interpreter *interpreter = interpreter_new(traced, model->engine, NULL);
  for (shape.sizes[0] = 1; shape.sizes[0] < 12; shape.sizes[0] += 5) {
    Tensor *x = tensor_normal(model->engine, shape);
    expect_close(interpreter_call(interpreter, x), apply(model, x), 1e-5, what);
  }
  interpreter_free(interpreter);
}

static void reload(Graph *graph) {
  const char *text = text_of_graph(graph);
  Error error;
  graph_free(graph);
  cr_assert(graph_parse(slice_of(text), graph, &error), "%s", error.message);
  expect_text(text_of_graph(graph), text);
}

Test(graphs, each_form_runs_at_any_batch_size) {
  for (size_t i = 0; i < COUNT_OF(MODELS); i++) {
    Job *job = open_test_job(MODELS[i].workload, MODELS[i].settings);
    module_set_training(job->model, false);
    Shape shape = job->input->shape;
    trace_module(&job->traced, job->model, tensor_normal(job->engine, shape), NULL);
    expect_eager_results(&job->traced, job->model, shape, "the traced graph");
    graph_optimize(&job->traced.graph);
    expect_holds(text_of_graph(&job->traced.graph), MODELS[i].fused_kind);
    cr_expect_null(strstr(text_of_graph(&job->traced.graph), "aten::dropout"));
    expect_eager_results(&job->traced, job->model, shape, "the optimized graph");
    reload(&job->traced.graph);
    expect_eager_results(&job->traced, job->model, shape, "the reloaded graph");
    close_test_job(job);
  }
}

Test(graphs, a_replayed_step_is_the_eager_one_and_allocates_nothing) {
  for (size_t i = 0; i < COUNT_OF(MODELS); i++) {
    Job *eager = open_test_job(MODELS[i].workload, MODELS[i].settings),
        *compiled = open_test_job(MODELS[i].workload, MODELS[i].settings);
    job_compile(compiled);
    for (int step = 0; step < 6; step++) {
      size_t requests = compiled->engine->allocator.requests;
      Tensor *result = job_step(compiled);
      if (step >= 2)
        cr_expect_eq(compiled->engine->allocator.requests, requests);
      expect_close(result, job_step(eager), eager->dtype != FLOAT32 ? 2e-2 : 1e-5, MODELS[i].workload->name);
    }
    close_test_job(eager);
    close_test_job(compiled);
  }
}

Test(graphs, a_traced_node_has_its_schema_and_shape) {
  Job *job = open_test_job(&SIMPLENET, "train.batch_size=6");
  trace_module(&job->traced, job->model, job->input, NULL);
  const GraphValue *result = job->traced.graph.body->results->inputs.items[0];
  Shape shape;
  expect_holds(node_schema(result->node), "aten::linear(Tensor input, Tensor weight");
  cr_expect(shape_of_type(result->type, &shape) && shapes_equal(shape, SHAPE(6, 1)));
  close_test_job(job);
}

static Tensor *chain(Module *module, Tensor *x) {
  Tensor *weight = module->parameters.items[0].tensor, *gate = sigmoid(mul(x, weight));
  (void)exp_of(x);
  return add(tanh_of(scale(sub(gate, x), 3)), relu(neg(gate)));
}

Test(graphs, a_fused_chain_keeps_results_and_gradients) {
  Engine *engine = test_engine();
  Module *model = module_new(engine, NULL, NULL, "Chain", sizeof *model, chain);
  Tensor *weight = module_add_parameter(model, "weight", tensor_normal(engine, SHAPE(19))),
         *x = tensor_normal(engine, SHAPE(4, 19));
  TracedModel traced = {0};
  trace_module(&traced, model, x, NULL);
  graph_optimize(&traced.graph);
  expect_holds(text_of_graph(&traced.graph), OP_FUSED_POINTWISE.name);
  cr_expect_null(strstr(text_of_graph(&traced.graph), "aten::exp"));
  reload(&traced.graph);
  expect_eager_results(&traced, model, x->shape, "the fused chain");

  backward(mse_loss(apply(model, x), x));
  Tensor *doubled = scale(weight->grad, 2);
  Interpreter *interpreter = interpreter_new(&traced, engine, NULL);
  backward(mse_loss(interpreter_call(interpreter, x), x));
  expect_close(weight->grad, doubled, 1e-5, "the sum of both gradients");
  interpreter_free(interpreter);
  traced_model_free(&traced);
  module_free(model);
  engine_free(engine);
}

Test(allocator, a_steady_step_reserves_no_more) {
  Job *job = open_test_job(&LENET, "train.batch_size=3 data.size=20");
  int64_t reserved[6];
  for (int step = 0; step < 6; step++) {
    size_t mark = temporaries_begin(job->engine);
    job_step(job);
    temporaries_end(job->engine, mark, NULL, 0);
    reserved[step] = job->engine->allocator.reserved;
  }
  cr_expect_eq(reserved[5], reserved[2]);
  close_test_job(job);
}
