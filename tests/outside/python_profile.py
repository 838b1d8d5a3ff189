"""tracecsv.profile and the DataFrames, with the real PyTorch, Transformers, Lightning and pandas."""

import copy
import os
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

import torch
from torch import nn
from torch._dynamo.testing import CompileCounter
from torch.profiler import record_function

import tracecsv

torch.set_num_threads(1)
X = torch.ones(4, 8)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.up, self.down = nn.Linear(8, 16), nn.Linear(16, 8)

    def forward(self, x):
        return x + self.down(self.up(x).relu())


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList([Block(), Block()])

    def forward(self, x):
        for layer in self.layers:
            x = layer(x)
        return x


def train(model, optimizer, steps, accumulate=1):
    for _ in range(steps):
        for _ in range(accumulate):
            loss = model(X).sum()
            loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        loss.item()


def calls_per_step(recording, name):
    table = tracecsv.timings(recording, per_step=True)
    return table[table.name == name].calls.sum()


def layer(recording, name):
    table = tracecsv.stacks(recording, by="module", columns="all")
    (row,) = table[table.frame.str.match(rf"(nn\.Module: )?{name}( \(|$)")].itertuples()
    return row


class Profile(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)
        self.model = Net()
        self.optimizer = torch.optim.SGD(self.model.parameters(), lr=1e-4)
        torch.compiler.reset()
        warnings.simplefilter("error", tracecsv.TraceWarning)

    def step_numbers(self, recording):
        return list(tracecsv.steps(recording).step)

    def test_training_is_recorded_after_a_warm_up(self):
        with tracecsv.profile(self.model, out=self.scratch / "log") as recording:
            train(self.model, self.optimizer, 20)
        self.assertEqual(list((self.scratch / "log").iterdir()), [recording.file])
        self.assertEqual(self.step_numbers(recording), list(range(3, 13)))
        self.assertEqual(calls_per_step(recording, "Optimizer.step#SGD.step"), 1)
        self.assertEqual(calls_per_step(recording, "aten::addmm"), 4)

    def test_layers_have_their_real_names_forward_and_backward(self):
        with tracecsv.profile(self.model) as recording:
            train(self.model, self.optimizer, 6)
        up = layer(recording, "layers.1.up")
        self.assertEqual(up.calls, 3)
        self.assertGreater(up.backward_cpu_us, 0)
        self.assertGreater(up.cpu_total_us, up.backward_cpu_us)

    def test_what_follows_the_last_update_is_no_step(self):
        with tracecsv.profile(self.model) as recording:
            train(self.model, self.optimizer, 5)
        self.assertEqual(self.step_numbers(recording), [3, 4])

    def test_each_warm_up_gives_the_steps_after_it(self):
        for warmup in range(6):
            with tracecsv.profile(self.model, warmup=warmup, steps=2) as recording:
                train(self.model, self.optimizer, 9)
            self.assertEqual(self.step_numbers(recording), [warmup, warmup + 1])

    def test_accumulated_batches_are_one_step(self):
        for accumulate in (2, 4, 9):
            with tracecsv.profile(self.model, self.scratch / str(accumulate), steps=2) as recording:
                train(self.model, self.optimizer, 5, accumulate)
            self.assertEqual(calls_per_step(recording.file.parent, "aten::addmm"), 4 * accumulate)

    def test_a_late_update_does_not_lose_what_was_recorded(self):
        with tracecsv.profile(self.model, steps=2) as recording:
            train(self.model, self.optimizer, 1, accumulate=8)
        self.assertEqual(self.step_numbers(recording), [3, 4])

    def test_inference_steps_are_calls_and_hold_the_users_ranges(self):
        with tracecsv.profile(self.model) as recording, torch.inference_mode():
            for _ in range(6):
                with record_function("infer"):
                    self.model(X)
        self.assertEqual(self.step_numbers(recording), [3, 4, 5])
        events = tracecsv.events(recording)
        self.assertEqual(list(events[events.name == "infer"].depth), [1, 1, 1])

    def test_a_short_block_is_recorded_with_a_warning(self):
        with self.assertWarnsRegex(tracecsv.TraceWarning, "no warm-up"), tracecsv.profile(self.model) as once:
            self.model(X)
        self.assertEqual(calls_per_step(once, "aten::addmm"), 4)
        for steps, recorded in ((1, [0]), (2, [0, 1]), (3, [0, 1])):
            with (
                self.assertWarnsRegex(tracecsv.TraceWarning, "warm-up"),
                tracecsv.profile(self.model) as short,
            ):
                train(self.model, self.optimizer, steps)
            self.assertEqual(self.step_numbers(short), recorded)

    def test_steps_by_hand(self):
        with tracecsv.profile(self.model, steps=2) as recording:
            for _ in range(6):
                train(self.model, self.optimizer, 3)
                recording.step()
        self.assertEqual(calls_per_step(recording, "Optimizer.step#SGD.step"), 3)

    def test_nothing_is_left_behind_even_by_an_exception(self):
        def state():
            classes = (nn.Module, record_function)
            return [dict(vars(thing)) for thing in (*classes, self.optimizer, *self.model.modules())]

        train(self.model, self.optimizer, 1)
        before = state()
        with self.assertRaises(KeyError), tracecsv.profile(self.model) as recording:
            train(self.model, self.optimizer, 5)
            twin = copy.deepcopy(self.model)
            raise KeyError
        self.assertEqual(state(), before)
        self.assertEqual(vars(twin).keys(), vars(self.model).keys())
        self.assertFalse(torch.autograd._profiler_enabled())
        self.assertEqual(self.step_numbers(recording), [3, 4])

    def test_a_second_profiler_is_refused(self):
        with torch.profiler.profile(), self.assertRaisesRegex(tracecsv.Error, "already"), tracecsv.profile():
            pass

    def check_no_recompiling(self, counter, loop, model):
        loop(3)
        compiled = counter.frame_count
        self.assertGreater(compiled, 0)
        with torch._dynamo.config.patch(error_on_recompile=True):
            with tracecsv.profile(model) as recording:
                loop(6)
            loop(1)
        self.assertEqual(counter.frame_count, compiled)
        self.assertEqual(self.step_numbers(recording), [3, 4, 5])

    def test_a_compiled_model_does_not_recompile(self):
        for is_wrapper_given in (True, False):
            torch.compiler.reset()
            counter = CompileCounter()
            model = torch.compile(self.model, backend=counter, fullgraph=True)
            given = model if is_wrapper_given else self.model
            self.check_no_recompiling(counter, lambda n, model=model: train(model, self.optimizer, n), given)

    def test_compiled_blocks_do_not_recompile(self):
        counter = CompileCounter()
        for block in self.model.layers:
            block.compile(backend=counter)
        self.check_no_recompiling(counter, lambda n: train(self.model, self.optimizer, n), self.model)

    def test_a_compiled_update_does_not_recompile(self):
        counter = CompileCounter()
        optimizer = torch.optim.Adam(self.model.parameters())
        update = torch.compile(lambda: optimizer.step(), backend=counter)

        def loop(steps):
            for _ in range(steps):
                self.model(X).sum().backward()
                update()

        self.check_no_recompiling(counter, loop, self.model)

    def test_what_compiles_in_the_block_is_whole_and_serves_after_it(self):
        counter = CompileCounter()
        model = torch.compile(self.model, backend=counter, fullgraph=True)
        with tracecsv.profile(model):
            train(model, self.optimizer, 5)
        train(model, self.optimizer, 1)
        self.assertEqual(counter.frame_count, 1)

    def test_the_gates_folder_comes_first(self):
        with (
            mock.patch.dict(os.environ, TRACECSV_OUT=str(self.scratch)),
            tracecsv.profile(self.model, out=self.scratch / "log") as recording,
        ):
            train(self.model, self.optimizer, 5)
        self.assertEqual(list(self.scratch.iterdir()), [recording.file])

    def test_pytorchs_own_profile_is_an_input(self):
        with torch.profiler.profile() as profile:
            self.model(X)
        self.assertEqual(list(tracecsv.timings(profile, match="^aten::addmm$").calls), [4])
        self.assertEqual(len(tracecsv.events(profile, match="^aten::addmm$")), 4)

    def test_frames_have_types_notes_and_columns_when_empty(self):
        data = Path(__file__).parents[1] / "data"
        table = tracecsv.timings(data / "real/lenet_cpu_torch214_python_export")
        self.assertEqual([table.calls.dtype.kind, table.self_cpu_us.dtype.kind], ["i", "f"])
        self.assertIsInstance(table.attrs["notes"], list)
        empty = tracecsv.timings(data / "real/lenet", match="no such name")
        self.assertEqual((len(empty), list(empty.columns)), (0, list(table.columns)))

    def test_lightning(self):
        import lightning

        class Task(lightning.LightningModule):
            def __init__(self, net):
                super().__init__()
                self.net = net

            def training_step(self, batch, _):
                return self.net(batch).sum()

            validation_step = training_step

            def configure_optimizers(self):
                return torch.optim.SGD(self.parameters(), lr=1e-4)

        task, loader = Task(self.model), torch.utils.data.DataLoader(torch.ones(32, 8), batch_size=2)
        off = dict.fromkeys(
            ["logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"], False
        )
        with tracecsv.profile(task) as recording:
            lightning.Trainer(max_epochs=1, accelerator="cpu", **off).fit(task, loader, loader)
        self.assertEqual(self.step_numbers(recording), list(range(3, 13)))
        self.assertEqual(layer(recording, "net.layers.0.up").calls, 10)

    def test_a_transformers_trainer_and_generation(self):
        import transformers

        config = transformers.LlamaConfig(
            vocab_size=64, hidden_size=16, intermediate_size=32, num_hidden_layers=2, num_attention_heads=2
        )
        model, tokens = transformers.LlamaForCausalLM(config), torch.arange(8)
        arguments = transformers.TrainingArguments(
            self.scratch, max_steps=6, gradient_accumulation_steps=2, save_strategy="no", disable_tqdm=True
        )
        trainer = transformers.Trainer(
            model, arguments, train_dataset=[{"input_ids": tokens, "labels": tokens}] * 96
        )
        with tracecsv.profile(model) as recording:
            trainer.train()
        self.assertEqual(self.step_numbers(recording), [3, 4, 5])
        self.assertEqual(layer(recording, "model.layers.1.mlp.up_proj").calls, 6)
        with tracecsv.profile(model.eval(), warmup=0) as recording:
            model.generate(tokens[None], min_new_tokens=4, max_new_tokens=4)
        self.assertEqual(self.step_numbers(recording), [0, 1, 2, 3])


if __name__ == "__main__":
    unittest.main()
