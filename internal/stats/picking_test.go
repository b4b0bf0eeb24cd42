package stats

import (
	"math/rand/v2"
	"testing"
)

// picking gives the chance that an attempt which would fail is lost, and that one which would pass is.
type picking struct{ failure, pass float64 }

// play runs a job until it is measured or has had its attempts. naive takes a rerun for a first try.
func (p picking) play(random *rand.Rand, chance float64, attempts int, guarded, naive *Repeats) {
	for attempt := range attempts {
		result, lost := 0.0, p.failure
		if random.Float64() < chance {
			result, lost = 1, p.pass
		}
		if random.Float64() < lost {
			continue
		}
		if naive.Add(result); attempt == 0 {
			guarded.Add(result)
		} else {
			guarded.AddSecondTry(result)
		}
		return
	}
	naive.AddUnmeasured()
	guarded.AddUnmeasured()
}

// Both arms pass each task equally often. They differ only in which attempts are lost and run again.
func TestRunningAgainPicksNoWinner(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	most, mostNaive := 0, 0
	for _, arms := range [][2]picking{
		{{}, {failure: 1}}, {{}, {failure: 0.5}}, {{}, {failure: 0.1}}, {{}, {pass: 0.3}},
		{{pass: 0.2}, {failure: 0.2}}, {{pass: 1}, {failure: 1}}, {{0.1, 0.1}, {0.1, 0.1}},
	} {
		for _, size := range []struct{ tasks, repeats, attempts int }{{12, 1, 50}, {100, 1, 2}, {30, 3, 50}} {
			var called, calledNaively int
			for range trials {
				var guarded, naive [2][]Task
				for range size.tasks {
					chance := random.Float64()
					for arm, picks := range arms {
						task, naiveTask := make(Task, 1), make(Task, 1)
						for range size.repeats {
							picks.play(random, chance, size.attempts, &task[0], &naiveTask[0])
						}
						guarded[arm], naive[arm] = append(guarded[arm], task), append(naive[arm], naiveTask)
					}
				}
				if Compare(guarded[0], guarded[1], 1).Verdict(0.05) == Different {
					called++
				}
				if Compare(naive[0], naive[1], 1).Verdict(0.05) == Different {
					calledNaively++
				}
			}
			if most, mostNaive = max(most, called), max(mostNaive, calledNaively); called > trials/20 {
				t.Errorf("%+v, %+v: called different in %d of %d trials", arms, size, called, trials)
			}
		}
	}
	t.Logf("called different in at most %d of %d trials; with reruns as first tries, in %d", most, trials, mostNaive)
	if mostNaive < trials/2 {
		t.Error("the picking is too weak to test anything")
	}
}
