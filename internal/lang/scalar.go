package lang

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

// textOf is a scalar as it was written, so that 007 and 1.10 stay as they are.
func textOf(node *source.Node) string {
	if node.Written {
		return node.Text
	}
	text, _ := formula.Print(node.Whole())
	return text
}

// scalar reads a node's text as the type of target.
func (b *binder) scalar(node *source.Node, field Field, target reflect.Value) error {
	text := textOf(node)
	switch t := target.Type(); {
	case t == addressType:
		address, err := parseAddress(text)
		if err == nil {
			b.addresses = append(b.addresses, placedAddress{address, node.Pos})
		}
		target.SetString(string(address))
		return err
	case t == pathType && b.scope != nil && b.scope.plan.folder.Replayed():
		b.incomplete = true // the stage's Check would read the file
		return nil
	case t == pathType:
		path, err := b.path(text)
		target.SetString(path)
		return err
	case t.Kind() == reflect.String:
		target.SetString(text)
		return checkText(node, field, text)
	case t.Kind() == reflect.Bool:
		if word := strings.ToLower(text); word != "true" && word != "false" {
			return mismatch(field, t, describeNode(node))
		}
		target.SetBool(strings.EqualFold(text, "true"))
		return nil
	}
	return bindNumber(text, field, target)
}

func checkText(node *source.Node, field Field, text string) error {
	switch {
	case len(field.Enum) > 0 && !slices.Contains(field.Enum, text):
		message := fmt.Sprintf("must be one of %s, not %q", plain.List(field.Enum), text)
		if nearest := plain.Nearest(text, field.Enum); nearest != "" {
			message += fmt.Sprintf("; did you mean %q?", nearest)
		}
		return errors.New(message)
	case len(field.Enum) == 0 && node.CutByComment():
		return errors.New("is cut short: " + source.CutRemedy)
	case field.Required && strings.TrimSpace(text) == "":
		return errors.New("is blank")
	}
	return nil
}

func bindNumber(text string, field Field, target reflect.Value) error {
	number, err := parseNumber(text, target.Type())
	if err != nil {
		return err
	}
	if least, err := parseNumber(field.Min, target.Type()); err == nil && number < least {
		return fmt.Errorf("must be at least %s, not %s", field.Min, text)
	}
	if most, err := parseNumber(field.Max, target.Type()); err == nil && number > most {
		return fmt.Errorf("must be at most %s, not %s", field.Max, text)
	}
	target.Set(reflect.ValueOf(number).Convert(target.Type()))
	return nil
}

// parseNumber reads an int, a float or a duration. Whole numbers are kept to those that a float holds exactly.
func parseNumber(text string, t reflect.Type) (float64, error) {
	switch {
	case t == durationType:
		duration, err := time.ParseDuration(text)
		if err != nil || duration < 0 {
			return 0, fmt.Errorf("must be a duration with its unit, such as 500ms, 3s or 10m, not %q", text)
		} else if duration > 2400*time.Hour {
			return 0, fmt.Errorf("must be at most 2400h, not %s", text)
		}
		return float64(duration), nil
	case t.Kind() == reflect.Float64:
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return 0, fmt.Errorf("must be a number, such as 2.5, not %q", text)
		}
		return number, nil
	}
	whole, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 54)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("must have at most 15 digits, not %q", text)
	} else if err != nil {
		return 0, fmt.Errorf("must be a whole number, not %q", text)
	}
	return float64(whole), nil
}
