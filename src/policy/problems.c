#include "reader.h"
#include "respread/log.h"

static bool same_problem(const struct file_problem *a, const struct file_problem *b)
{
    return a->line == b->line && a->column == b->column && text_eq(a->file, b->file) &&
           text_eq(a->message, b->message);
}

void problems_add(struct problems *problems, struct file_problem problem)
{
    /* A value is read once for each alias of it. */
    EACH (known, problems->list)
        if (same_problem(known, &problem))
            return;
    if (problems->strict)
        problem.severity = SEVERITY_ERROR;
    ++*(problem.severity == SEVERITY_ERROR ? &problems->errors : &problems->warnings);
    problem.file = arena_text(&problems->arena, problem.file);
    problem.message = arena_text(&problems->arena, problem.message);
    problem.fix = problem.fix ? arena_text(&problems->arena, problem.fix) : NULL;
    VEC_PUSH(&problems->arena, &problems->list, problem);
}

static int compare_places(const void *left, const void *right)
{
    const struct file_problem *a = left;
    const struct file_problem *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return strcmp(a->message, b->message);
}

void problems_sort_from(struct problems *problems, size_t first)
{
    if (first < problems->list.count)
        vec_sort(problems->list.items + first, problems->list.count - first,
                 sizeof(struct file_problem), compare_places);
}

void problem_log(const struct file_problem *problem, const char *suffix)
{
    enum log_level level =
        problem->severity == SEVERITY_ERROR ? LOG_LEVEL_ERROR : LOG_LEVEL_WARNING;
    if (problem->line)
        log_printf(level, "%s:%d:%d: %s%s", problem->file, problem->line, problem->column,
                   problem->message, suffix);
    else
        log_printf(level, "%s: %s%s", problem->file, problem->message, suffix);
}

void problems_log(const struct problems *problems)
{
    EACH (problem, problems->list)
        problem_log(problem, problem->fix ? "; respread validate shows it rewritten" : "");
}

void problems_free(struct problems *problems)
{
    arena_free(&problems->arena);
    *problems = (struct problems){.strict = problems->strict};
}
