/* A formula is compiled by recursive descent into steps for a small stack machine. */
#include "events/metric.h"

#include "base/out.h"

#include <math.h>

enum { STACK_SIZE = 32 };

enum operation {
    PUSH_NUMBER,
    PUSH_EVENT,
    PUSH_CALLS,
    PUSH_WALL,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    SMALLER,
    LARGER,
};

struct metric_step {
    enum operation operation;
    union {
        double number;
        size_t event;
    };
};

struct compiler {
    const char *at;
    const char *const *event_names;
    size_t event_count;
    struct metric_step *steps; /* NULL while they are only being counted */
    size_t step_count;
    int height, nesting;
    const char *mistake, *mistake_at;
};

static bool is_name_start(char character)
{
    return character == '_' || ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
}

static bool is_name_part(char character)
{
    return is_name_start(character) || (character && strchr("0123456789.:=", character));
}

static bool is_quote(char character)
{
    return character == '"' || character == '\'';
}

/* The end of pmu/terms/ if that is what starts at `slash`, which a division such as a/b/c is not.
 */
static const char *terms_end(const char *slash)
{
    const char *end = slash + 1;
    while (is_name_part(*end) || *end == ',' || *end == '-')
        end++;
    if (*end != '/' || end == slash + 1)
        return NULL;
    const char *after = end + 1 + strspn(end + 1, "ukh");
    char next = after[strspn(after, BLANKS)];
    return is_name_part(next) || is_quote(next) || next == '(' ? NULL : after;
}

/* The end of the name at `at`, or NULL if its quote is not closed. */
static const char *name_end(const char *at)
{
    if (is_quote(*at)) {
        const char *closing = strchr(at + 1, *at);
        return closing ? closing + 1 : NULL;
    }
    while (is_name_part(*at) || (*at == '-' && is_name_start(at[1])))
        at++;
    return (*at == '/' ? terms_end(at) : NULL) ?: at;
}

static void fail(struct compiler *compiler, const char *mistake)
{
    if (!compiler->mistake) {
        compiler->mistake = mistake;
        compiler->mistake_at = compiler->at;
    }
}

static void emit(struct compiler *compiler, struct metric_step step)
{
    compiler->height += step.operation < ADD ? 1 : -1;
    if (compiler->height > STACK_SIZE)
        fail(compiler, "the formula is nested too deeply");
    if (compiler->steps)
        compiler->steps[compiler->step_count] = step;
    compiler->step_count++;
}

static void emit_operation(struct compiler *compiler, enum operation operation)
{
    emit(compiler, (struct metric_step){.operation = operation});
}

static void emit_number(struct compiler *compiler, double number)
{
    emit(compiler, (struct metric_step){.operation = PUSH_NUMBER, .number = number});
}

static bool accept(struct compiler *compiler, char symbol)
{
    compiler->at += strspn(compiler->at, BLANKS);
    bool is_next = !compiler->mistake && *compiler->at == symbol;
    compiler->at += is_next;
    return is_next;
}

static void expect(struct compiler *compiler, char symbol, const char *mistake)
{
    if (!accept(compiler, symbol))
        fail(compiler, mistake);
}

static bool starts_with_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    return length && span_is((struct span){text, length}, word) && !is_name_part(text[length]);
}

static bool accept_word(struct compiler *compiler, const char *word)
{
    bool is_next = starts_with_word(compiler->at, word);
    compiler->at += is_next ? strlen(word) : 0;
    return is_next;
}

/* The longest name wins, which is how page-faults-minor-faults is a difference of two. */
static bool accept_event(struct compiler *compiler, const char *end)
{
    struct span quoted = span_unquote(span_between(compiler->at, end));
    bool is_quoted = is_quote(*compiler->at);
    size_t event = 0, longest = 0;
    for (size_t i = 0; i < compiler->event_count; i++) {
        const char *name = compiler->event_names[i];
        bool matches = is_quoted ? span_is(quoted, name) : starts_with_word(compiler->at, name);
        if (matches && strlen(name) > longest)
            event = i, longest = strlen(name);
    }
    if (!longest)
        return false;
    emit(compiler, (struct metric_step){.operation = PUSH_EVENT, .event = event});
    compiler->at = is_quoted ? end : compiler->at + longest;
    return true;
}

static void compile_sum(struct compiler *compiler);

static void compile_call(struct compiler *compiler, enum operation operation)
{
    expect(compiler, '(', "expected ( after min or max");
    compile_sum(compiler);
    expect(compiler, ',', "expected a comma and a second value");
    compile_sum(compiler);
    expect(compiler, ')', "expected )");
    emit_operation(compiler, operation);
}

static void compile_name(struct compiler *compiler)
{
    const char *end = name_end(compiler->at);
    if (!end) {
        fail(compiler, "this quote is not closed");
    } else if (accept_event(compiler, end)) {
        return;
    } else if (accept_word(compiler, "calls")) {
        emit_operation(compiler, PUSH_CALLS);
    } else if (accept_word(compiler, "wall_ns")) {
        emit_operation(compiler, PUSH_WALL);
    } else if (accept_word(compiler, "min")) {
        compile_call(compiler, SMALLER);
    } else if (accept_word(compiler, "max")) {
        compile_call(compiler, LARGER);
    } else if (end[strspn(end, BLANKS)] == '(') {
        fail(compiler, "the only functions are min and max");
    } else {
        emit_number(compiler, NAN);
        compiler->at = end;
    }
}

static void compile_value(struct compiler *compiler)
{
    double number;
    if (++compiler->nesting > STACK_SIZE) {
        fail(compiler, "the formula is nested too deeply");
    } else if (accept(compiler, '(')) {
        compile_sum(compiler);
        expect(compiler, ')', "expected an operator or )");
    } else if (accept(compiler, '-')) {
        emit_number(compiler, 0);
        compile_value(compiler);
        emit_operation(compiler, SUBTRACT);
    } else if (text_take_decimal(&compiler->at, &number)) {
        emit_number(compiler, number);
    } else if (!compiler->mistake && (is_name_start(*compiler->at) || is_quote(*compiler->at))) {
        compile_name(compiler);
    } else {
        fail(compiler, "expected a number, an event or (");
    }
    compiler->nesting--;
}

static void compile_product(struct compiler *compiler)
{
    compile_value(compiler);
    for (bool times; (times = accept(compiler, '*')) || accept(compiler, '/');) {
        compile_value(compiler);
        emit_operation(compiler, times ? MULTIPLY : DIVIDE);
    }
}

static void compile_sum(struct compiler *compiler)
{
    compile_product(compiler);
    for (bool plus; (plus = accept(compiler, '+')) || accept(compiler, '-');) {
        compile_product(compiler);
        emit_operation(compiler, plus ? ADD : SUBTRACT);
    }
}

const char *metric_compile(struct metric *metric, struct arena *arena,
                           const char *const *event_names, size_t event_count)
{
    struct compiler compiler = {
        .at = metric->formula, .event_names = event_names, .event_count = event_count};
    struct compiler trial = compiler;
    metric->step_count = 0;
    compile_sum(&trial);
    if (*trial.at)
        fail(&trial, "expected +, -, * or /");
    if (trial.mistake)
        return arena_format(arena, "column %ld: %s", trial.mistake_at - metric->formula + 1,
                            trial.mistake);
    metric->steps = compiler.steps = ARENA_NEW(arena, struct metric_step, trial.step_count);
    if (!compiler.steps)
        return "out of memory";
    compile_sum(&compiler);
    metric->step_count = compiler.step_count;
    return NULL;
}

static double operand(const struct metric_step *step, const struct metric_inputs *inputs)
{
    if (step->operation == PUSH_NUMBER)
        return step->number;
    if (step->operation == PUSH_EVENT)
        return inputs->events[step->event];
    return step->operation == PUSH_CALLS ? inputs->calls : inputs->wall_ns;
}

static double combine(enum operation operation, double a, double b)
{
    switch (operation) {
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case DIVIDE: /* the host may have made a division by zero trap */
        return b == 0 ? NAN : a / b;
    case SMALLER:
        return MIN(a, b);
    default:
        return MAX(a, b);
    }
}

double metric_evaluate(const struct metric *metric, const struct metric_inputs *inputs)
{
    double stack[STACK_SIZE] = {NAN};
    size_t height = 0;
    for (size_t i = 0; i < metric->step_count; i++) {
        const struct metric_step *step = &metric->steps[i];
        if (step->operation < ADD) {
            stack[height++] = operand(step, inputs);
        } else if (height >= 2) {
            height--;
            stack[height - 1] = combine(step->operation, stack[height - 1], stack[height]);
        }
        if (height == 0 || !isfinite(stack[height - 1]))
            return NAN;
    }
    return stack[0];
}

bool metric_uses(const struct metric *metric, size_t event)
{
    for (size_t i = 0; i < metric->step_count; i++)
        if (metric->steps[i].operation == PUSH_EVENT && metric->steps[i].event == event)
            return true;
    return false;
}

bool metric_take_event(struct span *formula, struct span *name)
{
    const char *at = formula->start, *limit = at + formula->length;
    while (at < limit) {
        const char *start = at;
        double number;
        if (text_take_decimal(&at, &number))
            continue;
        const char *end = is_name_start(*start) || is_quote(*start) ? name_end(start) : NULL;
        at = MIN(end ?: start + 1, limit);
        *name = span_between(start, at);
        *formula = span_between(at, limit);
        if (end && !span_is(*name, "calls") && !span_is(*name, "wall_ns") &&
            !span_is(*name, "min") && !span_is(*name, "max"))
            return true;
    }
    return false;
}
