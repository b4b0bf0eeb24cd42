package lang

import "slices"

// What is loose is left out of a plan's fingerprint, so a resumed run may change it. It says where and how far a plan
// runs, and not what it does.

// looseAnywhere are loose as a group's keys and as any stage's inputs. A new name here would change the fingerprint of
// every stored run with a stage that has such an input, so tag the one input `loose` instead.
var looseAnywhere = []string{"slots", "local_slots", "max_errors", "max_cost_usd", "calls_per_minute"}

// LooseKeys names, for messages, all that is loose in a plan of built-in stages.
var LooseKeys = slices.Concat(looseAnywhere, []string{"attempts", "patience"})

func isLooseKey(key string) bool { return key == "attempts" || slices.Contains(looseAnywhere, key) }

// isLooseInput takes a nil signature for that of a stage which this program lacks.
func (s *Signature) isLooseInput(name string) bool {
	isTagged := func(input Field) bool { return input.Name == name && input.loose }
	return slices.Contains(looseAnywhere, name) || s != nil && slices.ContainsFunc(s.Inputs, isTagged)
}
