package lang

// Batch is jobs that run side by side: those of a group, or one of the plan's own stages as a job by itself.
// A plan's batches run one after another.
type Batch struct {
	GroupSettings
	// Group is empty for one of the plan's own stages.
	Group string
	// Slots counts the slots of each kind.
	Slots map[string]int
	Jobs  []JobLoad
}

// JobLoad is what the stages of a job spend.
type JobLoad struct {
	// Kind is that of the slots that serve the job.
	Kind   string
	Stages []StageLoad
}

// StageLoad is the most that a stage can spend, and the Work that it spends it on, if it told of that.
type StageLoad struct {
	Cost
	Work Work
}

// Work is what a built-in stage tells the forecast. The language only carries it.
type Work interface{ IsWork() }

// Foresee tells the forecast what the stage will spend on. Without it, the forecast counts all that Spend stated.
func Foresee(review *Review, work Work) { review.work = work }

func (r *rehearsal) noteStage(review *Review) {
	if review.cost != (Cost{}) {
		load := StageLoad{review.cost, review.work}
		r.loads = append(r.loads, load)
		r.batches = append(r.batches, Batch{Slots: map[string]int{"": 1}, Jobs: []JobLoad{{Stages: []StageLoad{load}}}})
	}
}

func (r *rehearsal) noteGroup(id string, l Layout, jobs []JobLoad) {
	batch := Batch{GroupSettings: l.GroupSettings, Group: id, Slots: map[string]int{}, Jobs: jobs}
	for kind, slots := range l.SlotsByKind() {
		batch.Slots[kind] = len(slots)
	}
	r.batches = append(r.batches, batch)
}
