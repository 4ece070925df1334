package main

import (
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
)

// recordsVersion is the format version of the record files.
const recordsVersion = 1

// records are the measurements of a calibration. Each step saves its own file, so that a long run can be
// interrupted and resumed.
type records struct {
	Version int
	Truth   []truthRound
	Peers   []referenceRound
	Trials  []trial
}

func (r records) writeFile(path string) error {
	file, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	defer file.Close()
	r.Version = recordsVersion
	if err := gob.NewEncoder(file).Encode(r); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// loadRecords returns the records of every file in dir, so that the score cannot omit any.
func loadRecords(dir string) (all records, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return all, err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".gob" {
			continue
		}
		r, err := readRecords(filepath.Join(dir, entry.Name()))
		if err != nil {
			return all, fmt.Errorf("%s: %w", filepath.Join(dir, entry.Name()), err)
		}
		all.Truth, all.Peers, all.Trials = append(all.Truth, r.Truth...), append(all.Peers, r.Peers...), append(all.Trials, r.Trials...)
	}
	return all, nil
}

func readRecords(path string) (r records, err error) {
	file, err := os.Open(path)
	if err != nil {
		return r, err
	}
	defer file.Close()
	if err := gob.NewDecoder(file).Decode(&r); err != nil {
		return r, err
	}
	if r.Version != recordsVersion {
		return r, fmt.Errorf("record format is %d, expected %d; use another --dir", r.Version, recordsVersion)
	}
	// gob drops a pointer to zero, and a timed row has either all three or none.
	for _, t := range r.Trials {
		for i := range t.Comparison.Rows {
			if row := &t.Comparison.Rows[i]; row.Low != nil && row.High != nil && row.Change == nil {
				row.Change = new(float64)
			}
		}
	}
	return r, nil
}
