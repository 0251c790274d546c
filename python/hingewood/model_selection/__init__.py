"""A grid search that shares work between its fits."""

import time
from collections.abc import Callable
from itertools import product
from typing import Any, Self

from sklearn import get_config, model_selection
from sklearn.base import is_classifier
from sklearn.utils import indexable
from sklearn.utils.parallel import Parallel, delayed

from hingewood import _sklearn_private as private
from hingewood._inputs.arrays import refuse_dask
from hingewood._inputs.frames import collected
from hingewood._inputs.job import unchanged_on_failure
from hingewood._inputs.labels import target_columns
from hingewood.model_selection._grid import Candidate, candidates_of
from hingewood.model_selection._scoring import Scoring, needed_methods
from hingewood.model_selection._shared_search import SharedSearch

__all__ = ["GridSearchCV"]


class GridSearchCV(model_selection.GridSearchCV):  # type: ignore[misc]
    """scikit-learn's `GridSearchCV`, with the same parameters and fitted attributes.

    Hingewood's estimators, alone or last in a `Pipeline`, are fitted in one call that shares kernel
    values and warm starts, on all usable cores unless `n_jobs` says otherwise. Every other fit is
    left to scikit-learn.
    """

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Scores every point of the grid on every fold, and refits the best.

        `params` go to the estimator's `fit`, except `groups`, which goes to the splitter.
        `sample_weight` also weighs the scores. If it raises, the search stays as it was.
        """
        with unchanged_on_failure(self):
            self._search(collected(X), y, params)
        return self

    def _search(self, X: Any, y: Any, params: dict[str, Any]) -> None:
        refuse_dask(X)
        refuse_dask(y)
        self.__dict__.pop("dask_mode_", None)
        if not private.AVAILABLE:
            candidates_of(self.estimator, self.param_grid)  # Refuses a bad grid.
            super().fit(X, y, **params)
            return
        scorer, refit_metric = private.search_scorers(self)
        candidates = candidates_of(self.estimator, self.param_grid)
        has_one_target = y is not None and len(target_columns(y)) == 1
        if not has_one_target or needed_methods(scorer) is None or not self._can_share(candidates):
            super().fit(X, y, **params)
            return

        X, y = indexable(X, y)
        routed = private.routed_params(self, X, params)
        search = SharedSearch(
            X,
            y,
            splits=self._splits(X, y, routed.splitter.split),
            fit_params=routed.estimator.fit,
            scoring=Scoring(scorer, self.error_score, self.return_train_score),
            score_params=routed.scorer.score,
            n_jobs=self.n_jobs,
        )
        fit_results = self._fit_all(search, candidates)
        self._set_results(fit_results, candidates, scorer, refit_metric)
        if self.refit:
            self._refit(candidates, lambda best: best.fit(X, y, **search.fit_params))

    def _set_results(
        self,
        fit_results: list[dict[str, Any]],
        candidates: list[Candidate],
        scorer: Any,
        refit_metric: str,
    ) -> None:
        settings = [candidate.setting for candidate in candidates]
        results = private.search_results(self, settings, fit_results)

        self.multimetric_ = private.named_scorers(scorer) is not None
        if self.refit or not self.multimetric_:
            self.best_index_ = private.best_index(self, refit_metric, results)
            if not callable(self.refit):
                self.best_score_ = results[f"mean_test_{refit_metric}"][self.best_index_]
            self.best_params_ = settings[self.best_index_]
        self.scorer_ = private.named_scorers(scorer) or scorer
        self.cv_results_ = results

    def _can_share(self, candidates: list[Candidate]) -> bool:
        return (
            any(candidate.can_share() for candidate in candidates)
            and not get_config()["enable_metadata_routing"]
            and private.searches_as_usual(self)
        )

    def _splits(self, X: Any, y: Any, split_params: dict[str, Any]) -> list[tuple[Any, Any]]:
        cv = model_selection.check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        self.n_splits_ = cv.get_n_splits(X, y, **split_params)
        splits = list(cv.split(X, y, **split_params))
        if len(splits) != self.n_splits_:
            raise ValueError(
                "cv.split and cv.get_n_splits return inconsistent results. "
                f"Expected {self.n_splits_} splits, got {len(splits)}"
            )
        if not splits:
            raise ValueError("No fits were performed. Was the CV iterator empty?")
        return splits

    def _fit_all(self, search: SharedSearch, candidates: list[Candidate]) -> list[dict[str, Any]]:
        fits = list(product(range(len(candidates)), range(self.n_splits_)))
        self._print_opening(len(candidates))
        fit_results = search.run(candidates)
        for (number, fold), result in fit_results.items():
            self._print_fit(candidates[number], fold, result)
        left = [fit for fit in fits if fit not in fit_results]
        if left:
            done = Parallel(n_jobs=self.n_jobs, pre_dispatch=self.pre_dispatch)(
                delayed(search.scoring.fit_and_score)(
                    self.estimator,
                    search.X,
                    search.y,
                    search.splits[fold],
                    parameters=candidates[number].setting,
                    split_progress=(fold, self.n_splits_),
                    candidate_progress=(number, len(candidates)),
                    fit_params=search.fit_params,
                    score_params=search.score_params,
                    verbose=self.verbose,
                )
                for number, fold in left
            )
            fit_results.update(zip(left, done, strict=True))
        return [fit_results[fit] for fit in fits]

    def _print_opening(self, points: int) -> None:
        folds, fits = self.n_splits_, points * self.n_splits_
        if self.verbose > 0:
            print(f"Fitting {folds} folds for each of {points} candidates, totalling {fits} fits")

    def _print_fit(self, candidate: Candidate, fold: int, result: dict[str, Any]) -> None:
        if self.verbose <= 1:
            return
        setting = ", ".join(f"{name}={value}" for name, value in sorted(candidate.setting.items()))
        scores = result["test_scores"] if self.verbose > 2 else {}
        named = scores if isinstance(scores, dict) else {"score": scores}
        shown = "".join(f" {name}={score:.3f}" for name, score in named.items())
        seconds = result["fit_time"] + result["score_time"]
        print(f"[CV {fold + 1}/{self.n_splits_}] END {setting};{shown} total time={seconds:6.1f}s")

    def _refit(self, candidates: list[Candidate], fit: Callable[[Any], object]) -> None:
        self.best_estimator_ = candidates[self.best_index_].estimator
        start = time.perf_counter()
        fit(self.best_estimator_)
        self.refit_time_ = time.perf_counter() - start
        if hasattr(self.best_estimator_, "feature_names_in_"):
            self.feature_names_in_ = self.best_estimator_.feature_names_in_
