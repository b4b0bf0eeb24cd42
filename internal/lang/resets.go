package lang

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/source"
)

// ResetsSlot says whether the step is one of its group's resets.
func (s *Step) ResetsSlot() bool { return s.IsAlwaysCommand() && !s.isRule() }

// IsAlwaysCommand says whether the step is a reset or a rule that is marked `always`. Either is safe to run twice.
func (s *Step) IsAlwaysCommand() bool { return s.Always && s.Stage != nil && s.Stage.Resets }

// ResetsSlots says whether each slot must be reset before its first job. A group without slots has one if its
// stages name an address.
func (g *Group) ResetsSlots() bool {
	hasSlot := g.HasSlots() || slices.ContainsFunc(g.Steps, (*Step).namesAddress)
	return hasSlot && g.Planned.NeedsReset && slices.ContainsFunc(g.Steps, (*Step).ResetsSlot)
}

func (s *Step) namesAddress() bool {
	return slices.ContainsFunc(s.Stage.Inputs, func(input Field) bool {
		return input.typ == addressType && s.node.Get("with").Get(input.Name) != nil
	})
}

// visit is a stage's use of a server, as the rehearsal found it.
type visit struct {
	placedAddress
	step *Step
	// plays says that the stage calls the model, which then works on that server.
	plays  bool
	judges bool
}

// checkVisits reports a reset or a checker that is aimed at another desktop than the one on which the model works.
// The slot is nil outside a group.
func checkVisits(visits []visit, on *Slot) (found []source.Mistake) {
	var desktops []Address
	for _, v := range visits {
		if v.plays {
			desktops = append(desktops, v.Address)
		}
	}
	played := len(desktops) > 0
	if !played && on != nil && on.Address != "" {
		desktops = append(desktops, on.Address)
	}
	for _, v := range visits {
		isThere := func(desktop Address) bool { return desktop.Server() == v.Server() }
		switch {
		case len(desktops) == 0 || slices.ContainsFunc(desktops, isThere):
		case on != nil && v.step.ResetsSlot():
			found = append(found, source.Mistake{Pos: v.Pos, Message: "this reset is aimed at " + string(v.Address) +
				", but the job runs on " + string(desktops[0]) + ", which would stay as the job left it; aim it there"})
		case played && v.judges:
			found = append(found, source.Mistake{Pos: v.Pos, Message: "this checker judges " + string(v.Address) +
				", but the episode runs on " + string(desktops[0]) + "; give both the same slot"})
		}
	}
	return found
}
