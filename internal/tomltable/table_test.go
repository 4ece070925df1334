package tomltable

import "testing"

func TestReadKeysCollectsErrorsWithLines(t *testing.T) {
	table, err := Parse([]byte("Name = 'a'\nnamex = 'b'\n\nflag = 1\nother = 2\n"), "test.toml", func(name string) string {
		return map[string]string{"other": "belongs elsewhere"}[name]
	})
	if err != nil {
		t.Fatal(err)
	}
	var name string
	table.ReadKeys(map[string]func(string){
		"name": func(key string) { name = table.ReadString(key) },
		"flag": func(key string) { table.ReadBool(key) },
	}, nil)
	expected := `test.toml:2: unknown key "namex"; did you mean "name"?
test.toml:4: flag is a number; write true or false, without quotes
test.toml:5: other belongs elsewhere`
	if err := table.Err(); name != "a" || err == nil || err.Error() != expected {
		t.Errorf("got name %q and the error:\n%v\nexpected:\n%s", name, err, expected)
	}
}
