package mock

import (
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
	request, invalid := s.judge(r, body)
	place := AtEpisode
	if invalid == nil && strings.HasPrefix(request.Opening, "Preflight:") {
		place = AtPreflight
	}
	s.watch(place, r, body)
	who, unsigned := authenticate(r, body, "bedrock")
	refuse := func(e awsError) {
		w.Header().Set("X-Amzn-Errortype", e.name+":http://internal.amazon.com/coral/com.amazon.bedrock/")
		sendJSON(w, e.status, map[string]string{"message": s.quoteCaller(e.message, who)})
	}
	w.Header().Set("X-Amzn-Requestid", "mock")
	if unsigned != nil {
		refuse(awsError{http.StatusForbidden, "InvalidSignatureException", unsigned.Error()})
		return
	}
	if invalid != nil {
		refuse(bedrockErrors["validation"].saying(invalid.Error()))
		return
	}
	fault := s.faultAt(place, request.Call, subjectOf(request))
	if e, ok := bedrockErrors[fault.kind]; ok {
		refuse(e.saying(fault.message))
		return
	}
	if breakWire(w, r, fault) {
		return
	}
	conversation := s.conversationOf(request)
	answer := s.scenario.turnFor(place, request, conversation).answer(request, conversation, s.cache.Charge(request, started))
	select {
	case <-time.After(time.Until(started.Add(s.scenario.latency))):
		sendJSON(w, http.StatusOK, answer)
	case <-r.Context().Done():
	}
}

func (s *Server) judge(r *http.Request, body []byte) (*messages.Request, error) {
	const mediaType = "application/json"
	switch {
	case r.PathValue("model") != messages.Model:
		return nil, errors.New("the provided model identifier is invalid")
	case r.Header.Get("Content-Type") != mediaType || r.Header.Get("Accept") != mediaType:
		return nil, errors.New("the Content-Type and Accept headers should be " + mediaType)
	case len(body) > s.scenario.maxRequestBytes:
		return nil, fmt.Errorf("input is too long for requested model: %d bytes > %d bytes", len(body), s.scenario.maxRequestBytes)
	}
	return messages.Parse(body, s.scenario.rules)
}

func subjectOf(request *messages.Request) subject {
	return subject{instruction: request.Opening, effort: request.Effort}
}

// conversationOf numbers a conversation at its first call and finds the number again in its first tool id.
// The number also keeps repeats of a task from sharing a prompt cache, which real answers never would.
func (s *Server) conversationOf(request *messages.Request) int64 {
	var number int64
	if _, err := fmt.Sscanf(request.FirstTool, toolPrefix+"%d", &number); err != nil {
		return s.conversations.Add(1)
	}
	return number
}

func (s Scenario) turnFor(place Place, request *messages.Request, conversation int64) turn {
	if place == AtPreflight {
		return turnAt(s.preflight, request.Call, turn{actions: []map[string]any{{"action": "screenshot"}}})
	}
	turns := s.turns
	for _, c := range s.cases {
		if c.when.describes(s.seed, subjectOf(request)) && c.when.lucky(s.seed, conversation) {
			turns = c.turns
			break
		}
	}
	return turnAt(turns, request.Call, turn{text: "I have finished."})
}
