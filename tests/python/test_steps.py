"""Where steps end, on loops written as words: M calls the model, U updates, NAME( and ) are a range."""

import unittest

from tracecsv._steps import StepFinder


def steps_of(loop):
    """The loop's words, with | where a step ends."""
    seen = []
    finder = StepFinder(lambda sign: seen.append("|"))
    for word in loop.replace("U", "Optimizer.step#SGD( )").split():
        if word == ")":
            seen.append(word)
            finder.range_closed()
            continue
        if word == "M":
            finder.model_called()
        elif word == "step":
            finder.step_by_hand()
        else:
            finder.range_opens(word[:-1])
        seen.append(word)
    return " ".join(seen).replace("Optimizer.step#SGD( )", "U")


class Steps(unittest.TestCase):
    def check(self, marked):
        self.assertEqual(steps_of(marked.replace("|", "")), marked)

    def test_a_call_begins_a_step(self):
        self.check("M | M | M")

    def test_an_update_ends_a_step(self):
        self.check("M U | M U | M U |")
        self.check("U | U | U |")

    def test_accumulated_calls_are_one_step_once_an_update_is_seen(self):
        self.check("M | M U | M M U | M M U |")

    def test_several_optimizers_make_one_step(self):
        self.check("M U | U M U U | M U U |")

    def test_a_wrapped_optimizer_is_one_update(self):
        self.check("M Optimizer.step#Outer( U ) | M Optimizer.step#Outer( U ) |")

    def test_a_closure_calls_the_model_inside_the_update(self):
        self.check("Optimizer.step#Adam( M ) | Optimizer.step#Adam( M ) | Optimizer.step#Adam( M ) |")

    def test_ranges_of_an_iteration_nest_in_its_step(self):
        self.check("infer( M ) | infer( M ) | infer( M )")
        self.check("iteration( M opt( U | ) ) iteration( M opt( U ) ) | iteration( M opt( U ) ) |")

    def test_a_range_around_the_loop_holds_the_steps(self):
        self.check("epoch( M U | M opt( U ) | M opt( U ) | )")
        self.check("epoch( infer( M ) infer( | M ) | infer( M ) | infer( M ) )")

    def test_a_range_from_before_the_watch_may_close(self):
        self.check(") M U | M U |")

    def test_steps_by_hand_silence_the_rest(self):
        self.check("M U | | step M U M U | step")
