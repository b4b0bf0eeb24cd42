package lang

import "reflect"

// This file is how a run evaluates a step, in this order: If, then Bind or LayOut, then Expect.

// Unmet is the error of an `always` step that needs an output which was never made. Such a step is skipped.
type Unmet struct{ message string }

func (u Unmet) Error() string { return u.message }

// LeftOut is the error of work that a dry run cannot carry out. It says what a real run would do.
type LeftOut struct{ Would string }

func (l LeftOut) Error() string { return l.Would }

// obstacle says why a step's expressions could not be evaluated, or is nil.
func (s *Step) obstacle(ev *evaluator) error {
	if ev.absent != nil && s.Always {
		return Unmet{ev.absent.Message}
	}
	return s.withoutPrivate(ev)
}

// If evaluates the step's `if`. One that is absent, or that reads what a dry run left out, counts as true.
func (s *Step) If(in *Scope) (bool, error) {
	ev := evaluator{scope: in}
	runs, _ := ev.mayRun(s)
	return runs, s.obstacle(&ev)
}

// mayRun is false if one of the step's ifs is. It is certain if each that it came to could be judged.
func (ev *evaluator) mayRun(s *Step) (runs, certain bool) {
	certain = true
	for _, test := range s.ifs {
		holds, judged := ev.test(test, nil)
		if judged && !holds {
			return false, true
		}
		certain = certain && judged
	}
	return true, certain
}

// Bind evaluates a stage's inputs, and has the stage check them.
func (s *Step) Bind(in *Scope) (*Binding, error) {
	inputs := bindInputs(s, in)
	if inputs.failure() == nil {
		s.Stage.Check(&Review{inputs: inputs}, inputs.Value)
	}
	return inputs, s.obstacle(&inputs.evaluator)
}

// LayOut evaluates a group's keys into its jobs and slots.
func (s *Step) LayOut(in *Scope) (Layout, error) {
	layout, b := layOut(s, in)
	return layout, s.withoutPrivate(&b.evaluator)
}

// Expectation is what a stage's `expect` came to.
type Expectation struct {
	// NotJudged lists the conditions that read what a dry run left out.
	NotJudged []string
	// False is the first condition that is false, with the values that make it so, or "".
	False string
}

// Expect evaluates a stage's `expect` over the outputs that it made.
func (s *Step) Expect(in *Scope, made *Outputs) (Expectation, error) {
	var found Expectation
	for _, expect := range s.expects {
		ev := evaluator{scope: in, own: made}
		holds, judged := ev.test(expect, nil)
		text := Condition{condition: expect}.String()
		switch err := s.withoutPrivate(&ev); {
		case err != nil:
			return found, err
		case !judged:
			found.NotJudged = append(found.NotJudged, text)
		case !holds:
			found.False = text + ev.showValues(expect, s.readsPrivate.Load())
			return found, nil
		}
	}
	return found, nil
}

// Addresses lists the servers that the inputs name.
func (b *Binding) Addresses() []Address {
	addresses := make([]Address, len(b.addresses))
	for i, used := range b.addresses {
		addresses[i] = used.Address
	}
	return addresses
}

// Handles lists the handles among the inputs, those inside lists and maps too.
func (b *Binding) Handles() []Handle { return b.handles }

// StoredPaths gives, by input, the path of each stored handle as a run in runDir records it.
func (b *Binding) StoredPaths(runDir string) map[string]string {
	paths := map[string]string{}
	for _, field := range b.step.Stage.Inputs {
		if value := b.Value.FieldByIndex(field.index); field.typ.Implements(storedType) && !value.IsZero() {
			paths[field.Name] = recordedPath(runDir, value.Interface().(Stored).Path())
		}
	}
	return paths
}

// Lacking names an input that the stage cannot do without and that a dry run left out, or is "".
func (b *Binding) Lacking() string {
	for _, field := range b.step.Stage.Inputs {
		if b.unknown[field.Name] && !field.mayBeEmpty() {
			return field.Name
		}
	}
	return ""
}

// mayBeEmpty says that a dry run can go on without the value: it swaps every address, and text and lists may be empty.
func (f Field) mayBeEmpty() bool {
	if f.IsHandle() || f.bare() == pathType {
		return false
	}
	kind := f.bare().Kind()
	return kind == reflect.String || kind == reflect.Slice || f.typ == valueType
}
