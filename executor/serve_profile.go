package executor

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/org/fathom-bench/executor/profiler"
	"github.com/org/fathom-bench/executor/protocol"
	"github.com/org/fathom-bench/internal/jsonerror"
)

// handleProfile starts or stops a profile for a [protocol.Profile] call.
func (s *server) handleProfile(arguments protocol.Arguments) (content []byte, err error) {
	var request protocol.ProfileArguments
	if err := json.Unmarshal([]byte(arguments), &request); err != nil {
		return nil, fmt.Errorf(`write {"start":"cpu"} to start a profile and {} to end it: %w`, jsonerror.Explain(err, "arguments"))
	}
	switch {
	case request.Start != "" && s.recorder != nil:
		return nil, errors.New("a profile is being recorded already")
	case request.Start != "":
		s.recorder, err = profiler.StartRecorder(request.Start)
		return nil, err
	case s.recorder == nil:
		return nil, errors.New("no profile is being recorded")
	}
	return json.Marshal(s.stopProfile())
}

func (s *server) stopProfile() (result profiler.RecorderResult) {
	if s.recorder != nil {
		result, s.recorder = s.recorder.Stop(), nil
	}
	return result
}
