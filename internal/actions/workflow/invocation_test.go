package workflow

import (
	"io"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReadInvocationDerivesTitleAndPart(t *testing.T) {
	const strategy = `INPUT_STRATEGY={"job-index": 1, "job-total": 4, "fail-fast": true}`
	for _, test := range []struct {
		env           []string
		expectedTitle string
		expectedPart  *Part
	}{
		{nil, "CI / bench", nil},
		{[]string{"INPUT_WORKING-DIRECTORY=./codec/"}, "CI / bench (codec)", nil},
		{[]string{"INPUT_NAME=Codec", "INPUT_SHARD=1/3"}, "Codec", &Part{Shard: "1/3", ExpectedCount: 3}},
		{[]string{strategy, `INPUT_MATRIX={"os": "mac", "shard": 2}`, "INPUT_SHARD=2/2"}, "CI / bench (mac)", &Part{Shard: "2/2", ExpectedCount: 4, FailFast: true}},
		{[]string{"INPUT_COLLECT=shards", "INPUT_PART=true"}, "CI / shards", nil},
	} {
		invocation, part, err := ReadInvocation(NewStep(append(test.env, "GITHUB_WORKFLOW=CI", "GITHUB_JOB=bench"), io.Discard), Event{})
		if err != nil || invocation.Title() != test.expectedTitle || !cmp.Equal(part, test.expectedPart) {
			t.Errorf("%q: title %q, part %+v, error %v", test.env, invocation.Title(), part, err)
		}
	}
}
