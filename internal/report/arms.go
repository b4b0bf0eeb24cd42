package report

import (
	"maps"
	"slices"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/stats"
)

// Arm is the result of one value of the compared key.
type Arm struct {
	Group string `json:"group"`
	Name  string `json:"name"`
	// Protocol and Model are as Report's, for the arm's episodes.
	Protocol string `json:"protocol"`
	Model    string `json:"model"`
	Tally
	// Planned counts the tasks that the arm has jobs for.
	Planned int `json:"tasks"`
	stats.Rate
	// Score is nil where every score is 0 or 1, and Steadiness where there is one repeat.
	*Score
	*stats.Steadiness
	Endings          map[episode.Ending]int `json:"endings"`
	ClaimedNotPassed int                    `json:"claimed_not_passed"`
	Limited          int                    `json:"not_passed_by_our_limits"`
	EarlierAttempts  int                    `json:"earlier_attempts"`
	SecondTries      int                    `json:"second_tries"`
	Usage
}

// Score is a stats.Rate of scores.
type Score struct {
	Mean     *float64       `json:"mean_score"`
	Interval stats.Interval `json:"mean_score_interval"`
	Worst    float64        `json:"mean_score_worst_case"`
	Best     float64        `json:"mean_score_best_case"`
}

// armsOver sums up each of the group's arms over some of its tasks.
func (g *Group) armsOver(tasks [][]*Row) []Arm {
	arms := make([]Arm, len(g.armNames))
	for i, name := range g.armNames {
		arm, jobs := &arms[i], columnOf(tasks, onArm(i))
		*arm = Arm{Group: g.ID, Name: name, Rate: stats.Estimate(jobs.tasks(passes)), Usage: nothingUsed()}
		arm.count(jobs)
		if g.Scored {
			mean := stats.Estimate(jobs.tasks(scores))
			arm.Score = &Score{mean.PassRate, mean.Interval, mean.WorstCase, mean.BestCase}
		}
		if g.Repeats > 1 {
			arm.Steadiness = new(stats.SteadinessOf(jobs.tasks(passes)))
		}
	}
	return arms
}

func (a *Arm) count(c column) {
	for _, cells := range c {
		if len(slices.Concat(cells...)) > 0 {
			a.Planned++
		}
	}
	jobs := c.jobs()
	a.Tally, a.Endings = jobs.tally(), map[episode.Ending]int{}
	a.ClaimedNotPassed, a.Limited = jobs.count((*Job).ClaimedNotPassed), jobs.count((*Job).Limited)
	a.SecondTries = jobs.count(func(job *Job) bool { return job.SecondTry })
	a.Protocol, a.Model = settingOf(jobs.contracts())
	for _, job := range jobs {
		a.Endings[job.Ending]++
		a.EarlierAttempts += job.EarlierAttempts
		a.add(job.Usage)
	}
}

// Unknown counts the jobs that lie between the worst case and the best.
func (a Arm) Unknown() int { return a.NotMeasured + a.SecondTries }

// Endings lists those that the group has, the model's own first.
func (g *Group) Endings() []episode.Ending {
	all := map[episode.Ending]int{}
	for _, arm := range g.Arms {
		maps.Copy(all, arm.Endings)
	}
	endings := slices.Sorted(maps.Keys(all))
	slices.SortStableFunc(endings, func(a, b episode.Ending) int { return int(b.Counts() - a.Counts()) })
	return endings
}
