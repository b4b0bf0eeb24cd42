package mock

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/cuaplan/cuaplan/internal/mock/messages"
)

// invoke is Bedrock's InvokeModel.
func (s *Server) invoke(w http.ResponseWriter, r *http.Request, body []byte) {
	started := time.Now()
	who, unsigned := authenticate(r, body, "bedrock")
	labelled, mislabelled := labelsOf(r)
	request, invalid := s.judge(r, who.region, body)
	place := AtEpisode
	if invalid == nil && strings.HasPrefix(request.Instruction, "Preflight:") {
		place = AtPreflight
	}
	s.watch(place, r, body)
	refuse := func(e awsError) {
		w.Header().Set("X-Amzn-Errortype", e.name+":http://internal.amazon.com/coral/com.amazon.bedrock/")
		sendJSON(w, e.status, map[string]string{"message": s.quoteCaller(e.message, who)})
	}
	if unsigned != nil {
		refuse(awsError{http.StatusForbidden, "InvalidSignatureException", unsigned.Error()})
		return
	}
	if err := cmp.Or(mislabelled, invalid); err != nil {
		refuse(bedrockErrors["validation"].saying(err.Error()))
		return
	}
	about := subject{instruction: request.Instruction, effort: request.Effort, send: labelled.send()}
	fault := s.faultAt(place, request.Step, about)
	fault.askToWait(w)
	if e, ok := bedrockErrors[fault.kind]; ok {
		refuse(e.saying(fault.message))
		return
	}
	if breakWire(w, r, fault) {
		return
	}
	episode := s.episodeOf(request, labelled)
	turn := s.scenario.turnFor(place, request.Step, about, episode)
	if about.send > 1 {
		turn = turn.sound()
	}
	answer := turn.answer(request, episode, s.cache.Charge(request, started))
	select {
	case <-time.After(time.Until(started.Add(s.scenario.latency))):
		sendJSON(w, http.StatusOK, answer)
	case <-r.Context().Done():
	}
}

func (s *Server) judge(r *http.Request, region string, body []byte) (*messages.Request, error) {
	const mediaType = "application/json"
	model, err := messages.FindModel(r.PathValue("model"), region)
	switch most := s.scenario.maxRequestBytes; {
	case err != nil:
		return nil, err
	case r.Header.Get("Content-Type") != mediaType || r.Header.Get("Accept") != mediaType:
		return nil, errors.New("the Content-Type and Accept headers should be " + mediaType)
	case len(body) > most:
		return nil, fmt.Errorf("input is too long for requested model: %d bytes > %d bytes", len(body), most)
	}
	return messages.Parse(body, model, s.scenario.rules)
}

// episodeOf numbers an episode at its first call, and finds the number again in the conversation's first tool id.
// A new conversation and a repeated first call have no such id, and are known by their label.
// The number also keeps repeats of a task from sharing a prompt cache, which real answers never would.
func (s *Server) episodeOf(request *messages.Request, labelled labels) int64 {
	var number int64
	if _, err := fmt.Sscanf(request.FirstTool, toolPrefix+"%d", &number); err == nil {
		return number
	}
	label, begun := labelled["episode"], request.Step > 1 || labelled.send() > 1
	if known, ok := s.labelled.Load(label); ok && begun {
		return known.(int64)
	}
	number = s.episodes.Add(1)
	if label != "" {
		s.labelled.Store(label, number)
	}
	return number
}

func (s Scenario) turnFor(place Place, step int, about subject, episode int64) turn {
	if place == AtPreflight {
		return turnAt(s.preflight, step, turn{actions: []map[string]any{{"action": "screenshot"}}})
	}
	turns := s.turns
	for _, c := range s.cases {
		if c.when.describes(s.seed, about) && c.when.lucky(s.seed, episode) {
			turns = c.turns
			break
		}
	}
	return turnAt(turns, step, turn{text: "I have finished."})
}
