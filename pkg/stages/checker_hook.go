package stages

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

type checkerHookIn struct {
	Episode *Episode `plan:"episode,optional" doc:"The episode to judge. A control needs none."`
	invocation
	PassesWhen plan.Condition `plan:"passes_when" doc:"With guest: the verdict, as a condition over stdout, lines and exit_code."`
	Control    bool           `plan:"control" doc:"Judge the desktop before an episode, and be an error if the task is already solved."`
	Slot       plan.Address   `plan:"slot" doc:"The desktop that a control judges. Otherwise it is the episode's."`
}

func checkerHookStage() *plan.Stage {
	return plan.NewStage(plan.Spec[checkerHookIn, builtin.CheckerOutputs]{
		Name: builtin.CheckerStage,
		Summary: "Asks a command whether the task is done. It passes once it has a verdict, yes or no; " +
			"expect makes a gate of it.",
		Run: runCheckerHook, Check: checkCheckerHook, Unsafe: checkerHookIn.unsafe, Timeout: commandTimeout,
		Describe: func(out builtin.CheckerOutputs) string {
			if out.Control {
				return "the task is not yet done"
			}
			return fmt.Sprintf("the checker says %s, score %g",
				map[bool]string{true: "yes", false: "no"}[out.Passed], out.Score)
		},
	})
}

func checkCheckerHook(review *plan.Review, in checkerHookIn) builtin.CheckerOutputs {
	in.check(review)
	review.Judges()
	review.Condition("passes_when", in.PassesWhen, builtin.GuestVars("", 0))
	switch onHost, onGuest := review.Given("run"), review.Given("guest"); {
	case onHost == onGuest:
	case onGuest && !in.PassesWhen.Given():
		review.Problem("guest", "a guest checker needs `passes_when`, such as '\"final\" in lines' or exit_code == 0")
	case onHost && in.PassesWhen.Given():
		review.Problem("passes_when",
			"`passes_when` goes with `guest`; a host command prints its own verdict, {\"passed\": true}")
	}
	switch {
	case !review.Known("control"):
	case in.Control && !review.Given("slot"):
		review.Problem("control", "a control needs `slot`, the desktop to judge")
	case in.Control:
	case in.Episode == nil:
		review.Problem("episode",
			"checker-hook needs an episode before it; to judge a desktop beforehand, give control: true and `slot`")
	case in.Slot != "" && in.Episode.Slot != "" && in.Slot.Server() != plan.Address(in.Episode.Slot).Server():
		review.Problem("slot", "the episode ran on %s, so no other desktop can show its result; remove `slot`",
			in.Episode.Slot)
	}
	return builtin.CheckerOutputs{}
}

func runCheckerHook(ctx context.Context, call *plan.Call, in checkerHookIn) (builtin.CheckerOutputs, error) {
	judged, noVerdict := in.Episode, builtin.CheckerOutputs{Control: in.Control}
	if in.Control {
		judged = &Episode{}
		judged.Slot = string(in.Slot)
	} else if judged.Ending.Counts() == episode.NotMeasured {
		return noVerdict, fmt.Errorf("the episode ended %s and is not measured, so there is nothing to judge",
			judged.Ending)
	}
	ask := in.askHost
	if in.onGuest() {
		ask = in.askGuest
	}
	verdict, err := ask(ctx, call, judged)
	if err != nil {
		return noVerdict, err
	}
	verdict.Header, verdict.Control, verdict.Command = call.Header(), in.Control, in.argv()
	verdict.Evidence = builtin.ClipEvidence(verdict.Evidence)
	if !in.Control && judged.Ending.Counts() == episode.NotPassed {
		verdict.Evidence = fmt.Sprintf("The episode ended %s, which never passes. The checker said passed: %v. %s",
			judged.Ending, verdict.Passed, verdict.Evidence)
		verdict.Passed, verdict.Score = false, 0
	}
	if err := episode.SaveVerdict(judged.Path(), call.Dir, verdict); err != nil {
		return noVerdict, err
	}
	if in.Control && verdict.Passed {
		err = errors.New("the task is already solved before the episode, so a pass would show nothing; " +
			"mend the set-up, the reset or the checker")
	}
	return builtin.CheckerOutputsOf(verdict), err
}

func (in checkerHookIn) askGuest(ctx context.Context, call *plan.Call, judged *Episode) (episode.Verdict, error) {
	result, err := in.execute(ctx, call, plan.Address(judged.Slot), nil)
	if err != nil {
		return episode.Verdict{}, err
	}
	if result.ExitCode != 0 && !in.PassesWhen.Reads("exit_code") {
		return episode.Verdict{}, fmt.Errorf("%s; if that is an answer, have passes_when read exit_code",
			in.exited(result))
	}
	stdout := string(result.Stdout)
	passed, err := in.PassesWhen.Holds(builtin.GuestVars(stdout, result.ExitCode))
	if _, leftOut := errors.AsType[lang.LeftOut](err); err != nil && !leftOut {
		err = errors.New("passes_when failed on what the command printed " + plain.Private(err.Error()))
	}
	return episode.Verdict{
		Where: "guest", Passed: passed, Score: builtin.ScoreOf(passed), Evidence: stdout,
		PassesWhen: in.PassesWhen.String(), ExitCode: result.ExitCode,
	}, err
}

func (in checkerHookIn) askHost(ctx context.Context, call *plan.Call, judged *Episode) (episode.Verdict, error) {
	dir := judged.Path()
	var turnTexts []string
	if dir != "" {
		dir, _ = filepath.Abs(dir) // The command starts in another folder.
		steps, err := episode.Steps(dir)
		if err != nil {
			return episode.Verdict{}, err
		}
		for _, step := range steps {
			turnTexts = append(turnTexts, step.Words)
		}
	}
	stdin, err := json.Marshal(struct {
		Ending      episode.Ending `json:"ending"`
		FinalText   string         `json:"final_text"`
		Instruction string         `json:"instruction"`
		Slot        string         `json:"slot"`
		EpisodeDir  string         `json:"episode_dir"`
		Control     bool           `json:"control"`
		TurnTexts   []string       `json:"turn_texts"`
	}{judged.Ending, judged.FinalText, judged.Instruction, judged.Slot, dir, in.Control, turnTexts},
		jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return episode.Verdict{}, err
	}
	result, err := in.execute(ctx, call, "", append(stdin, '\n'))
	if err != nil {
		return episode.Verdict{}, err
	}
	if result.ExitCode != 0 {
		return episode.Verdict{},
			fmt.Errorf(`%s; to say no, a checker prints {"passed": false} and exits 0`, in.exited(result))
	}
	// This is no part of ParseVerdict, because a run of format 1 may have such a verdict and must still verify.
	verdict, err := builtin.ParseVerdict(result.Stdout)
	if err == nil && verdict.Score == builtin.ScoreOf(!verdict.Passed) {
		err = fmt.Errorf("the checker contradicts itself: passed is %v, and score is %g", verdict.Passed, verdict.Score)
	}
	return verdict, err
}
